package window_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sendproof/sendproof/reader/window"
)

const (
	notesID  = "com.example.notes"
	notesPID = 1 << 30 // never the test's own
)

var (
	notes   = window.App{ID: notesID, Name: "Notes", PID: notesPID, Application: true}
	errBoom = errors.New("boom")
)

// A hook runs at the start of each call, and its error is the call's.
type hook func(ctx context.Context, method string) error

func (h hook) run(ctx context.Context, method string) error {
	if h == nil {
		return nil
	}
	return h(ctx, method)
}

func on(method string, f func(context.Context) error) hook {
	return func(ctx context.Context, called string) error {
		if called != method {
			return nil
		}
		return f(ctx)
	}
}

func hang(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }

func failing(err error) func(context.Context) error {
	return func(context.Context) error { return err }
}

func doing(f func()) func(context.Context) error {
	return func(context.Context) error { f(); return nil }
}

func taking(d time.Duration) func(context.Context) error {
	return func(ctx context.Context) error {
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// inTurn runs the next of its steps at each call. Nil steps, and the calls
// after the last, succeed.
func inTurn(steps ...func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if len(steps) == 0 {
			return nil
		}
		step := steps[0]
		if steps = steps[1:]; step == nil {
			return nil
		}
		return step(ctx)
	}
}

func record(calls *[]string) hook {
	return func(_ context.Context, method string) error {
		*calls = append(*calls, method)
		return nil
	}
}

// A node is an element in memory.
type node struct {
	role, subrole, value string
	chars                int // the length it claims, if not 0
	info                 window.Info
	kids                 []*node
	rows                 map[window.Set][]*node
	hook                 hook
}

func (n *node) Role(ctx context.Context) (string, string, error) {
	return n.role, n.subrole, n.hook.run(ctx, "Role")
}

func (n *node) Info(ctx context.Context) (window.Info, error) {
	return n.info, n.hook.run(ctx, "Info")
}

func (n *node) Value(ctx context.Context, _ int) (string, int, error) {
	if n.chars != 0 {
		return n.value, n.chars, nil
	}
	return n.value, utf8.RuneCountInString(n.value), n.hook.run(ctx, "Value")
}

func (n *node) Children(ctx context.Context, s window.Set, from, count int) ([]window.Node, int, error) {
	if err := n.hook.run(ctx, "Children"); err != nil {
		return nil, 0, err
	}
	kids, has := n.rows[s]
	if s == window.AllChildren {
		kids = n.kids
	} else if !has {
		return nil, 0, errors.ErrUnsupported
	}
	return asNodes(kids[min(from, len(kids)):min(from+count, len(kids))]), len(kids), nil
}

func asNodes(kids []*node) []window.Node {
	nodes := make([]window.Node, len(kids))
	for i, kid := range kids {
		if kid != nil {
			nodes[i] = kid
		}
	}
	return nodes
}

func el(role string, kids ...*node) *node { return &node{role: role, kids: kids} }
func group(kids ...*node) *node           { return el("AXGroup", kids...) }
func text(value string) *node             { return el("AXStaticText").valued(value) }
func button(label string) *node           { return el("AXButton").titled(label).can("AXPress") }

func win(title string, kids ...*node) *node {
	return el("AXWindow", kids...).titled(title).numbered(7).at(0, 0, 800, 600)
}

func (n *node) titled(s string) *node       { n.info.Title = s; return n }
func (n *node) described(s string) *node    { n.info.Description = s; return n }
func (n *node) valued(s string) *node       { n.value = s; return n }
func (n *node) id(s string) *node           { n.info.Identifier = s; return n }
func (n *node) sub(s string) *node          { n.subrole = s; return n }
func (n *node) can(actions ...string) *node { n.info.Actions = actions; return n }
func (n *node) writable() *node             { n.info.Writable = true; return n }
func (n *node) focused() *node              { n.info.Focused = true; return n }
func (n *node) numbered(id int) *node       { n.info.WindowID = id; return n }
func (n *node) hooked(h hook) *node         { n.hook = h; return n }

func (n *node) at(x, y, w, h int) *node {
	n.info.Frame = new(image.Rect(x, y, x+w, y+h))
	return n
}

func (n *node) with(s window.Set, rows ...*node) *node {
	n.rows = map[window.Set][]*node{s: rows}
	return n
}

func times(n int, build func(i int) *node) []*node {
	nodes := make([]*node, n)
	for i := range nodes {
		nodes[i] = build(i)
	}
	return nodes
}

func buttons(n int) []*node { return times(n, func(i int) *node { return button(fmt.Sprint("b", i)) }) }
func blanks(n int) []*node  { return times(n, func(int) *node { return group() }) }

// nest puts inner under n levels of a role.
func nest(n int, role string, inner ...*node) *node {
	outer := el(role, inner...)
	for range n - 1 {
		outer = el(role, outer)
	}
	return outer
}

// A desktop is a Source in memory. All its apps have the same windows.
type desktop struct {
	apps    []window.App
	windows []*node
	hook    hook
}

func showing(windows ...*node) *desktop {
	return &desktop{apps: []window.App{notes}, windows: windows}
}

func (d *desktop) hooked(h hook) *desktop { d.hook = h; return d }

func (d *desktop) Apps(ctx context.Context) ([]window.App, error) {
	err := d.hook.run(ctx, "Apps")
	return slices.Clone(d.apps), err
}

func (d *desktop) Windows(ctx context.Context, _ int) ([]window.Node, error) {
	err := d.hook.run(ctx, "Windows")
	return asNodes(d.windows), err
}

// An electron is a desktop whose app has a switch.
type electron struct {
	*desktop
	name string

	mu     sync.Mutex
	on     bool
	writes []bool
}

func withSwitch(d *desktop) *electron { return &electron{desktop: d, name: "AXManualAccessibility"} }

func (e *electron) Switch(ctx context.Context, _ int) (string, bool, error) {
	if err := e.hook.run(ctx, "Switch"); err != nil {
		return "", false, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.name, e.on, ctx.Err()
}

// SetSwitch takes effect even if its hook then fails.
func (e *electron) SetSwitch(ctx context.Context, _ int, on bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	e.mu.Lock()
	e.on, e.writes = on, append(e.writes, on)
	e.mu.Unlock()
	return e.hook.run(ctx, "SetSwitch")
}

// bubble runs a subtest on a fake clock.
func bubble(t *testing.T, name string, f func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

func readNotes(ctx context.Context, s window.Source) (*window.Snapshot, error) {
	return (&window.Reader{Source: s}).Read(ctx, window.Request{AppID: notesID})
}

func mustRead(t testing.TB, s window.Source) *window.Snapshot {
	t.Helper()
	snapshot, err := readNotes(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// snap reads a window that has these children.
func snap(t testing.TB, kids ...*node) *window.Snapshot {
	t.Helper()
	return mustRead(t, showing(win("Draft", kids...)))
}

var lineEnd = regexp.MustCompile(` fp=[0-9a-f]{8} ref=.*$`)

// outline returns the element lines without their fingerprints and references.
func outline(s *window.Snapshot) []string {
	lines := strings.Split(s.String(), "\n")[1:]
	for i, line := range lines {
		lines[i] = lineEnd.ReplaceAllString(line, "")
	}
	return lines
}

func refs(s *window.Snapshot) (refs []string) {
	for _, e := range s.Elements {
		refs = append(refs, e.Ref)
	}
	return refs
}

// outcome is the Code of a failed read, or else its stop reason.
func outcome(s *window.Snapshot, err error) string {
	code, _ := errors.AsType[window.Code](err)
	switch {
	case err == nil:
		return s.Stop
	case s != nil:
		return "both a snapshot and an error"
	}
	return "error " + string(code)
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
