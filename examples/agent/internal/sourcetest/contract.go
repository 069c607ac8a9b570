// Package sourcetest holds the tests that every [window.Source] must pass.
package sourcetest

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/reader/window"
)

// A Dialog is a window with a label, a field that the label names, and the
// buttons Cancel and OK.
type Dialog struct {
	Title, Label, Text string
	Password           bool // the field hides its text
}

// A Subject is a Source, and an app on it that shows a Dialog.
type Subject struct {
	Source  window.Source
	AppID   string
	PID     int
	Process interface {
		Freeze() // it answers nothing, until Thaw
		Thaw()
		End()
	}
}

// Check runs the tests. Each calls show for a Subject of its own.
func Check(t *testing.T, show func(*testing.T, Dialog) Subject) {
	for _, tc := range []struct {
		name   string
		dialog Dialog
		field  string
	}{
		{"a text is read and redacted", Dialog{Text: "né 👋 example.com/r?t=1"}, `AXTextField label="PIN" value="né 👋 example.com/r" redacted actions=confirm,set`},
		{"300 characters are shown", Dialog{Text: strings.Repeat("👋", 300)}, `AXTextField label="PIN" value="` + strings.Repeat("👋", 300) + `" actions=confirm,set`},
		{"301 are counted", Dialog{Text: strings.Repeat("é", 301)}, `AXTextField label="PIN" value_chars=301 actions=confirm,set`},
		{"a password is not read", Dialog{Text: "hunter2", Password: true}, `AXSecureTextField label="PIN" secure actions=confirm`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.dialog.Title, tc.dialog.Label = "Draft", "PIN"
			show(t, tc.dialog).checkRead(t, tc.field)
		})
	}
	t.Run("its calls", func(t *testing.T) {
		s := show(t, Dialog{Title: "Draft", Label: "PIN", Text: "hunter2", Password: true})
		s.checkApps(t)
		checkTree(t, s.window(t))
		s.checkEndings(t)
	})
}

// Sources differ in focus, in layout, and in whether secure is a role or a subrole.
var unsteady = regexp.MustCompile(` focused| fp=.*|AXTextField/`)

func (s Subject) checkRead(t *testing.T, field string) {
	var got *window.Snapshot
	var err error
	for range 10 { // a busy machine can make an app miss its deadline
		got, err = (&window.Reader{Source: s.Source}).Read(t.Context(), window.Request{AppID: s.AppID, Title: "draft"})
		if err == nil && got.Stop == "none" {
			break
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	want := []string{`AXStaticText value="PIN"`, field, `AXButton label="Cancel" actions=press`, `AXButton label="OK" actions=press`}
	lines := strings.Split(unsteady.ReplaceAllString(got.String(), ""), "\n")[1:]
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(lines))); diff != "" || got.Title != "Draft" || got.WindowID == 0 {
		t.Errorf("(-want +got):\n%s\n%s", diff, got)
	}
}

func (s Subject) checkApps(t *testing.T) {
	apps, err := s.Source.Apps(t.Context())
	i := slices.IndexFunc(apps, func(a window.App) bool { return a.PID == s.PID })
	if err != nil || i < 0 || apps[i].ID != s.AppID || apps[i].Name == "" || !apps[i].Application || !apps[i].OnScreen {
		t.Errorf("got %+v and %v, want an application %s on screen", apps, err, s.AppID)
	}
}

func (s Subject) window(t *testing.T) window.Node {
	windows, err := s.Source.Windows(t.Context(), s.PID)
	if err != nil || len(windows) != 1 {
		t.Fatalf("got %d windows and %v, want 1", len(windows), err)
	}
	return windows[0]
}

// checkTree asks every node for what a Reader never would.
func checkTree(t *testing.T, n window.Node) {
	ctx := t.Context()
	role, subrole, err := n.Role(ctx)
	if err != nil {
		t.Fatal(err)
	}
	if text, chars, err := n.Value(ctx, 300); strings.Contains(role+subrole, "Secure") && (text != "" || chars != 0 || err == nil) {
		t.Errorf("a secure field gave %q, %d and %v", text, chars, err)
	}
	if _, _, err := n.Children(ctx, window.SelectedRows, 0, 1); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("the rows of an %s: got %v, want %v", role, err, errors.ErrUnsupported)
	}
	all, total, err := n.Children(ctx, window.AllChildren, 0, 100)
	if err != nil || len(all) != total {
		t.Fatalf("got %d of %d children and %v", len(all), total, err)
	}
	for from := range total + 2 {
		some, of, err := n.Children(ctx, window.AllChildren, from, 2)
		if want := min(2, max(0, total-from)); err != nil || len(some) != want || of != total {
			t.Errorf("2 children from %d: got %d of %d and %v, want %d of %d", from, len(some), of, err, want, total)
		}
	}
	for _, child := range all {
		checkTree(t, child)
	}
}

func (s Subject) checkEndings(t *testing.T) {
	expect := func(ctx context.Context, when string, want error) {
		if _, err := s.Source.Windows(ctx, s.PID); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", when, err, want)
		}
	}
	s.Process.Freeze()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expect(cancelled, "when cancelled", context.Canceled)
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	expect(brief, "when frozen", context.DeadlineExceeded)
	s.checkApps(t) // which asks no app

	s.Process.Thaw()
	last := s.window(t)
	s.Process.End()
	expect(t.Context(), "once ended", window.ErrGone)
	if _, _, err := last.Role(t.Context()); !errors.Is(err, window.ErrGone) {
		t.Errorf("its window once ended: got %v, want %v", err, window.ErrGone)
	}
}
