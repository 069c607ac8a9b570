package atspi

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/testing/desktoptest"
	"github.com/sendproof/sendproof/reader/window"
	"github.com/sendproof/sendproof/reader/window/windowtest"
)

func TestTheContract(t *testing.T) {
	d := desktoptest.Start(t)
	err := windowtest.TestSource(t.Context(), tap(t, d).Source, func(dialog windowtest.Dialog) (windowtest.App, error) {
		args := []string{"--entry", "--title=" + dialog.Title, "--text=" + dialog.Label, "--entry-text=" + dialog.Text}
		if dialog.Password {
			args = append(args, "--hide-text")
		}
		app := d.Launch("zenity", args...)
		return windowtest.App{ID: "linux.zenity", PID: app.PID, Freeze: app.Freeze, Thaw: app.Thaw, End: app.End}, nil
	})
	if err != nil {
		t.Error(err)
	}
}

func wantLines(t *testing.T, got *window.Snapshot, want ...string) {
	t.Helper()
	lines := outline(got)
	for _, line := range want {
		if !slices.ContainsFunc(lines, func(l string) bool { return strings.TrimSpace(l) == line }) {
			t.Errorf("no line is %s in:\n%s", line, got)
		}
	}
}

func TestQtIsReadAndLives(t *testing.T) {
	for program, want := range map[string][]string{
		"featherpad": {`AXTextArea actions=set`, `AXMenuItem label="File" actions=menu`, `AXButton label="Jump to" actions=press`}, // Qt 5
		"qt6ct":      {`AXRadioButton/AXTabButton label="Appearance" value="on" actions=press`, `AXButton label="OK" actions=press`},
	} {
		t.Run(program, func(t *testing.T) {
			d := desktoptest.Start(t)
			s, app := tap(t, d), d.LaunchQt(program)
			got, _ := s.readCopy(t, app)
			wantLines(t, got, want...)
			if closed := slices.Concat(got.Search(`"Line Numbers"`), got.Search(`"Inactive palette"`)); len(closed) > 0 {
				t.Errorf("a closed menu or list is shown: %q", closed)
			}
			if calls := s.sent(getProperties); len(calls) > 0 || !app.Running() {
				t.Errorf("the app is running: %t, after %q", app.Running(), calls)
			}
		})
	}
}

// awaitLayout reads an app until an element shows. GTK 4 calls a window showing
// before it has given each element a size.
func awaitLayout(t *testing.T, d *desktoptest.Desktop, app *desktoptest.App, role string) (got *window.Snapshot) {
	t.Helper()
	desktoptest.Await(t, "the layout", func() bool {
		got, _ = readAtLeisure(t, d, app)
		return strings.Contains(got.String(), role)
	})
	return got
}

func TestGTK4IsAskedForNoEntrysText(t *testing.T) {
	d := desktoptest.Start(t)
	form := d.LaunchLoginForm()
	awaitLayout(t, d, form, "Sign in\" actions")
	s := tap(t, d)
	got, _ := s.readCopy(t, form)
	want := []string{
		`AXStaticText value="Password"`,
		`AXTextField/AXMaybeSecure label="Password" secure actions=confirm`,
		`AXTextField/AXMaybeSecure secure actions=confirm`,
		`AXSecureTextField secure actions=confirm`,
		`AXTextArea/AXMaybeSecure secure actions=confirm`,
		`AXGroup/AXMaybeSecure secure actions=confirm`,
		`AXTextArea/AXMaybeSecure secure`,
		`AXTextArea value="Terms" actions=set`,
		`AXButton label="Sign in" actions=press`,
	}
	if diff := cmp.Diff(want, outline(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if calls := s.sent(`atspi\.Text`); len(calls) != 2 {
		t.Errorf("want only the length and the text of the terms asked for, got %q", calls)
	}
}

func TestGTK4IsReadDespiteItsErrors(t *testing.T) {
	d := desktoptest.Start(t)
	got := awaitLayout(t, d, d.Launch("gtk4-widget-factory"), "AXSlider")
	wantLines(t, got, `AXCheckBox label="checkbutton" value="off" disabled`, `AXSlider value="50"`, `AXButton label="Close" actions=press`)
	if got.Stop != "none" || strings.Contains(got.String(), `label="Gtk`) {
		t.Errorf("want all of it, and no class as a name:\n%s", got)
	}
}

func TestRealTerminalsAreRefused(t *testing.T) {
	d := desktoptest.Start(t)
	s := tap(t, d)
	d.LaunchQt("qterminal")
	d.Launch("mate-terminal", "--disable-factory")
	d.Launch("terminator", "--no-dbus")

	var apps []window.App
	desktoptest.Await(t, "the list of apps", func() bool {
		apps, _ = s.Apps(t.Context())
		return len(apps) == 3
	})
	for _, app := range apps {
		want := window.ErrRefusedApp
		if IsShared(app.ID) { // terminator, which is written in Python
			want = window.ErrRefusedNotAnApp
		}
		if _, err := s.readInTime(t.Context(), window.Request{AppID: app.ID}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", app.ID, err, want)
		}
	}
	if calls := s.sent(`^:`); len(calls) > 0 {
		t.Errorf("the terminals were called: %q", calls)
	}
}

func TestWhichProcessesMayBelongToTheDesktop(t *testing.T) {
	for environment, want := range map[string]bool{
		"A=1\x00DBUS_SESSION_BUS_ADDRESS=unix:path=/a\x00": true,
		"DBUS_SESSION_BUS_ADDRESS=unix:path=/b,guid=1\x00": false,
		"\x00\x00\x00": true,
		"":             false,
	} {
		if got := mayUseBus(environment, "unix:path=/a,guid=1"); got != want {
			t.Errorf("%q: got %t, want %t", environment, got, want)
		}
	}
}
