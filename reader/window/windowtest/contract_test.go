package windowtest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"github.com/sendproof/sendproof/reader/window"
	"github.com/sendproof/sendproof/reader/window/windowtest"
)

func ExampleTestSource() {
	source := new(toy) // the host's own Source
	err := windowtest.TestSource(context.Background(), source, source.show)
	fmt.Println(err)
	// Output: <nil>
}

func TestEachFlawIsFound(t *testing.T) {
	for flaw, want := range map[flaw]string{
		countsBytes:      "300 characters are shown",
		unmarkedPassword: "a password is not read",
		tellsLength:      "every node answers: a secure field gave",
		ignoresIndex:     "every node answers: the children of an AXWindow: 2 from index 3",
		unnamedApp:       "the app is listed",
		ownTimeout:       "a hung app is given up on",
		outlivesApp:      "an ended app is gone",
	} {
		synctest.Test(t, func(t *testing.T) {
			source := &toy{flaw: flaw}
			if err := windowtest.TestSource(t.Context(), source, source.show); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
			if source.running != 0 {
				t.Errorf("%d apps were left running", source.running)
			}
		})
	}
}

func TestAnAppThatCannotBeShown(t *testing.T) {
	failure := errors.New("no display")
	err := windowtest.TestSource(t.Context(), new(toy), func(windowtest.Dialog) (windowtest.App, error) { return windowtest.App{}, failure })
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
}

type flaw int

const (
	countsBytes flaw = iota + 1
	unmarkedPassword
	tellsLength
	ignoresIndex
	unnamedApp
	ownTimeout
	outlivesApp
)

const toyID, toyPID = "com.example.toy", 1 << 30

// A toy is a Source in memory, with at most one flaw.
type toy struct {
	flaw    flaw
	window  *node
	running int
	frozen  bool
}

func (s *toy) show(d windowtest.Dialog) (windowtest.App, error) {
	field := &node{toy: s, role: "AXTextField", value: d.Text, info: window.Info{Title: d.Label, Actions: []string{"AXConfirm"}, Writable: true}}
	if d.Password && s.flaw != unmarkedPassword {
		field.role = "AXSecureTextField"
	}
	button := func(title string) *node {
		return &node{toy: s, role: "AXButton", info: window.Info{Title: title, Actions: []string{"AXPress"}}}
	}
	s.window = &node{toy: s, role: "AXWindow", info: window.Info{Title: d.Title, WindowID: 1}, children: []window.Node{
		&node{toy: s, role: "AXStaticText", value: d.Label}, field, button("Cancel"), button("OK"),
	}}
	s.running++
	return windowtest.App{
		ID: toyID, PID: toyPID,
		Freeze: func() { s.frozen = true }, Thaw: func() { s.frozen = false }, End: func() { s.running-- },
	}, nil
}

func (s *toy) Apps(context.Context) ([]window.App, error) {
	app := window.App{ID: toyID, Name: "Toy", PID: toyPID, Application: true, OnScreen: true}
	if s.flaw == unnamedApp {
		app.Name = ""
	}
	return []window.App{app}, nil
}

func (s *toy) Windows(ctx context.Context, _ int) ([]window.Node, error) {
	return []window.Node{s.window}, s.reach(ctx)
}

func (s *toy) reach(ctx context.Context) error {
	switch {
	case s.running == 0 && s.flaw != outlivesApp:
		return window.ErrGone
	case s.frozen && s.flaw == ownTimeout:
		return errors.New("timed out")
	case s.frozen:
		<-ctx.Done()
	}
	return ctx.Err()
}

type node struct {
	toy         *toy
	role, value string
	info        window.Info
	children    []window.Node
}

func (n *node) Role(ctx context.Context) (string, string, error) { return n.role, "", n.toy.reach(ctx) }
func (n *node) Info(ctx context.Context) (window.Info, error)    { return n.info, n.toy.reach(ctx) }

func (n *node) Value(context.Context, int) (string, int, error) {
	switch secure := n.role == "AXSecureTextField"; {
	case secure && n.toy.flaw == tellsLength:
		return "", len(n.value), nil
	case secure:
		return "", 0, errors.ErrUnsupported
	case n.toy.flaw == countsBytes:
		return n.value, len(n.value), nil
	}
	return n.value, utf8.RuneCountInString(n.value), nil
}

func (n *node) Children(_ context.Context, s window.Set, from, count int) ([]window.Node, int, error) {
	if s != window.AllChildren {
		return nil, 0, errors.ErrUnsupported
	}
	if n.toy.flaw == ignoresIndex {
		from = 0
	}
	total := len(n.children)
	return n.children[min(from, total):min(from+count, total)], total, nil
}
