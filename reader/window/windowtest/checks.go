package windowtest

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sendproof/sendproof/internal/displaytext"
	"github.com/sendproof/sendproof/reader/window"
)

const maxChars = displaytext.MaxChars

// A check returns how a Source fails on an App, or nil.
type check func(context.Context, window.Source, App) error

// run ends the app once, whether or not the check does.
func (c check) run(ctx context.Context, source window.Source, app App) error {
	app.End = sync.OnceFunc(app.End)
	defer app.End()
	return c(ctx, source, app)
}

// Sources differ in focus, in layout, and in whether secure is a role or a subrole.
var unsteady = regexp.MustCompile(` focused| fp=.*|AXTextField/`)

// fieldReadsAs checks all that a Reader gets of a Dialog, whose field has this line.
func fieldReadsAs(field string) check {
	return func(ctx context.Context, source window.Source, app App) error {
		got, err := read(ctx, source, app)
		if err != nil {
			return err
		}
		want := []string{`AXStaticText value="PIN"`, field, `AXButton label="Cancel" actions=press`, `AXButton label="OK" actions=press`}
		lines := strings.Split(unsteady.ReplaceAllString(got.String(), ""), "\n")[1:]
		slices.Sort(want)
		slices.Sort(lines)
		if !slices.Equal(want, lines) || got.Title != "Draft" || got.WindowID == 0 {
			return fmt.Errorf("got\n%s\nwant the title Draft, a window id, and in any order\n%s", got, strings.Join(want, "\n"))
		}
		return nil
	}
}

func read(ctx context.Context, source window.Source, app App) (got *window.Snapshot, err error) {
	for range 10 { // a busy machine can make an app miss its deadline
		got, err = (&window.Reader{Source: source}).Read(ctx, window.Request{AppID: app.ID, PID: app.PID, Title: "draft"})
		if err == nil && got.Stop == "none" {
			break
		}
	}
	return got, err
}

func checkListed(ctx context.Context, source window.Source, app App) error {
	apps, err := source.Apps(ctx)
	if err != nil {
		return fmt.Errorf("call Apps: %w", err)
	}
	i := slices.IndexFunc(apps, func(a window.App) bool { return a.PID == app.PID })
	if i < 0 {
		return fmt.Errorf("the apps lack the pid %d", app.PID)
	}
	if got := apps[i]; got.ID != app.ID || got.Name == "" || !got.Application || !got.OnScreen {
		return fmt.Errorf("got %+v, want an application %s with a name, on screen", got, app.ID)
	}
	return nil
}

func onlyWindow(ctx context.Context, source window.Source, app App) (window.Node, error) {
	windows, err := source.Windows(ctx, app.PID)
	if err != nil {
		return nil, fmt.Errorf("call Windows: %w", err)
	}
	if len(windows) != 1 {
		return nil, fmt.Errorf("got %d windows, want 1", len(windows))
	}
	return windows[0], nil
}

func checkNodes(ctx context.Context, source window.Source, app App) error {
	top, err := onlyWindow(ctx, source, app)
	if err != nil {
		return err
	}
	return checkTree(ctx, top)
}

// checkTree asks every node for what a Reader never would.
func checkTree(ctx context.Context, n window.Node) error {
	if n == nil {
		return errors.New("a node is withheld")
	}
	role, subrole, err := n.Role(ctx)
	if err != nil {
		return fmt.Errorf("call Role: %w", err)
	}
	if text, chars, err := n.Value(ctx, maxChars); strings.Contains(role+subrole, "Secure") && (text != "" || chars != 0 || err == nil) {
		return fmt.Errorf("a secure field gave the value %q and the length %d, want only an error", text, chars)
	}
	_, _, err = n.Children(ctx, window.SelectedRows, 0, 1)
	if err := expect("the selected rows of an "+role, err, errors.ErrUnsupported); err != nil {
		return err
	}
	children, err := childrenInBatches(ctx, n)
	if err != nil {
		return fmt.Errorf("the children of an %s: %w", role, err)
	}
	for _, child := range children {
		if err := checkTree(ctx, child); err != nil {
			return err
		}
	}
	return nil
}

// childrenInBatches returns all of a node's children, if it also gives them from
// every index, and from past the last.
func childrenInBatches(ctx context.Context, n window.Node) ([]window.Node, error) {
	all, total, err := n.Children(ctx, window.AllChildren, 0, 100)
	if err != nil {
		return nil, err
	}
	if len(all) != total {
		return nil, fmt.Errorf("got %d of %d, want all", len(all), total)
	}
	for from := range total + 2 {
		some, of, err := n.Children(ctx, window.AllChildren, from, 2)
		if err != nil {
			return nil, fmt.Errorf("2 from index %d: %w", from, err)
		}
		if want := min(2, max(0, total-from)); len(some) != want || of != total {
			return nil, fmt.Errorf("2 from index %d: got %d of %d, want %d of %d", from, len(some), of, want, total)
		}
	}
	return all, nil
}

func checkHung(ctx context.Context, source window.Source, app App) error {
	app.Freeze()
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, whenCancelled := source.Windows(cancelled, app.PID)
	brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	_, whenLate := source.Windows(brief, app.PID)
	unlisted := checkListed(ctx, source, app)
	app.Thaw()
	_, afterwards := onlyWindow(ctx, source, app)

	return errors.Join(
		expect("Windows, when cancelled", whenCancelled, context.Canceled),
		expect("Windows, at its deadline", whenLate, context.DeadlineExceeded),
		unlisted, afterwards)
}

func checkEnded(ctx context.Context, source window.Source, app App) error {
	top, err := onlyWindow(ctx, source, app)
	if err != nil {
		return err
	}
	app.End()
	_, ofProcess := source.Windows(ctx, app.PID)
	_, _, ofWindow := top.Role(ctx)
	return errors.Join(expect("Windows", ofProcess, window.ErrGone), expect("its window's Role", ofWindow, window.ErrGone))
}

func expect(call string, got, want error) error {
	if errors.Is(got, want) {
		return nil
	}
	return fmt.Errorf("%s: got the error %q, want %q", call, fmt.Sprint(got), want.Error())
}
