package atspi

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/testing/desktoptest"
	"github.com/sendproof/sendproof/reader/window"
)

// A tapped Source notes every call that it puts on the accessibility bus.
type tapped struct {
	*Source
	mu    sync.Mutex
	calls []string
}

func tap(t testing.TB, d *desktoptest.Desktop) *tapped {
	t.Helper()
	s := new(tapped)
	var err error
	s.Source, err = connect(t.Context(), d.BusAddress(), dbus.WithOutgoingInterceptor(func(m *dbus.Message) {
		s.mu.Lock()
		defer s.mu.Unlock()
		header := func(f dbus.HeaderField) any { return m.Headers[f].Value() }
		s.calls = append(s.calls, fmt.Sprintf("%s %s.%s %v", header(dbus.FieldDestination), header(dbus.FieldInterface), header(dbus.FieldMember), m.Body))
	}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// sent returns the calls so far that match a pattern.
func (s *tapped) sent(pattern string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	re := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(s.calls), func(call string) bool { return !re.MatchString(call) })
}

func (s *tapped) read(ctx context.Context, q window.Request) (*window.Snapshot, error) {
	return (&window.Reader{Source: s.Source, Floor: Floor()}).Read(ctx, q)
}

func (s *tapped) readInTime(ctx context.Context, q window.Request) (*window.Snapshot, error) {
	return readInTime(ctx, &window.Reader{Source: s.Source, Floor: Floor()}, q)
}

// readInTime reads again after a timeout, which a busy machine can cause.
func readInTime(ctx context.Context, r *window.Reader, q window.Request) (*window.Snapshot, error) {
	for range 10 {
		got, err := r.Read(ctx, q)
		late := errors.Is(err, window.ErrNotResponding) || err == nil && (got.Stop == "deadline" || got.Stop == "app_not_responding")
		if !late {
			return got, err
		}
	}
	return nil, errors.New("ten reads in a row timed out")
}

func (s *tapped) mustRead(t testing.TB, q window.Request) *window.Snapshot {
	t.Helper()
	snapshot, err := s.readInTime(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func zenity(app *desktoptest.App) window.Request {
	return window.Request{AppID: "linux.zenity", PID: app.PID}
}

// Without a window manager, focus comes and goes.
var unsteady = regexp.MustCompile(` focused| fp=.*`)

func outline(s *window.Snapshot) []string {
	return strings.Split(unsteady.ReplaceAllString(s.String(), ""), "\n")[1:]
}

func TestADialog(t *testing.T) {
	t.Parallel()
	d := desktoptest.Start(t)
	s := tap(t, d)
	d.Launch("zenity", "--entry", "--title=Draft", "--text=Message", "--entry-text=see example.com/reset?token=abc")

	got := s.mustRead(t, window.Request{AppID: "linux.zenity", Title: "draft"})
	want := []string{
		`AXStaticText value="Message"`,
		`AXTextField label="Message" value="see example.com/reset" redacted actions=confirm,set`,
		`AXButton label="Cancel" actions=press`,
		`AXButton label="OK" actions=press`,
	}
	if diff := cmp.Diff(want, outline(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got.Stop != "none" || got.AppName != "zenity" || got.Title != "Draft" || got.WindowID == 0 {
		t.Errorf("the header is wrong:\n%s", got)
	}
	if others := slices.DeleteFunc(s.sent(""), regexp.MustCompile(`^\S+ \S+\.(Get\w*|Hello) `).MatchString); len(others) > 0 {
		t.Errorf("these calls are not a Get: %q", others)
	}
	if len(s.sent(text)) == 0 {
		t.Error("the tap missed the calls for the entry's text")
	}
}

func TestTextThatIsNeverFetched(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name            string
		args            []string
		want, forbidden string
	}{
		{"a password, and its length", []string{"--hide-text", "--entry-text=hunter2"},
			`AXSecureTextField label="PIN" secure actions=confirm`, `atspi\.(Text|EditableText|Value)|CharacterCount`},
		{"a long text", []string{"--entry-text=" + strings.Repeat("é", 301)},
			`AXTextField label="PIN" value_chars=301 actions=confirm,set`, `GetText`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d := desktoptest.Start(t)
			s := tap(t, d)
			got := s.mustRead(t, zenity(d.Launch("zenity", append([]string{"--entry", "--text=PIN"}, tc.args...)...)))
			if len(got.Elements) != 4 || !slices.Contains(outline(got), tc.want) {
				t.Errorf("want a label, two buttons and %s, got:\n%s", tc.want, got)
			}
			if calls := s.sent(tc.forbidden); len(calls) > 0 {
				t.Errorf("it was asked for: %q", calls)
			}
		})
	}
}

func TestAStoppedProcess(t *testing.T) {
	t.Parallel()
	d := desktoptest.Start(t)
	s := tap(t, d)
	stopped, other := d.Launch("zenity", "--info"), d.Launch("zenity", "--info")

	// It can never answer, so Read returns only because it gives up.
	stopped.Freeze()
	if got, err := s.read(t.Context(), zenity(stopped)); !errors.Is(err, window.ErrNotResponding) {
		t.Errorf("got %v, %v; want %v", got, err, window.ErrNotResponding)
	}
	if tries := len(s.sent(`^:\S+ \S+GetChildren`)); tries > 3 {
		t.Errorf("it was tried %d times, want at most 3", tries)
	}
	s.mustRead(t, zenity(other))
	stopped.Thaw()
	s.mustRead(t, zenity(stopped))

	stopped.End()
	other.End()
	if got, err := s.readInTime(t.Context(), window.Request{AppID: "linux.zenity"}); !errors.Is(err, window.ErrNotRunning) {
		t.Errorf("once ended: got %v, %v; want %v", got, err, window.ErrNotRunning)
	}
}

func TestRefusedAppsAreAskedNothing(t *testing.T) {
	t.Parallel()
	d := desktoptest.Start(t)
	s := tap(t, d)
	for _, tc := range []struct {
		executable, id string
		want           error
	}{
		{"keepassxc", "linux.keepassxc", window.ErrRefusedApp},
		{"python3.11", "linux.python3-11", window.ErrRefusedNotAnApp},
	} {
		app := d.Launch(d.Alias("zenity", tc.executable), "--info", "--name=zenity")
		if _, err := s.readInTime(t.Context(), window.Request{AppID: tc.id}); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.id, err, tc.want)
		}
		if _, err := readInTime(t.Context(), &window.Reader{Source: s.Source}, window.Request{AppID: tc.id}); !errors.Is(err, tc.want) {
			t.Errorf("%s, for a host that gave no Floor: got %v, want %v", tc.id, err, tc.want)
		}
		if _, err := s.readInTime(t.Context(), zenity(app)); !errors.Is(err, window.ErrTargetMismatch) {
			t.Errorf("%s under the name it gives itself: got %v, want %v", tc.id, err, window.ErrTargetMismatch)
		}
	}
	if calls := s.sent(`^:`); len(calls) > 0 {
		t.Errorf("the apps were called: %q", calls)
	}
}
