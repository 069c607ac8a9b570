package atspi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/testing/desktoptest"
	"github.com/sendproof/sendproof/reader/window"
)

// readAtLeisure copies a large window from the Source and reads the copy, so
// that a busy machine cannot run the Reader into its deadline.
func readAtLeisure(t *testing.T, d *desktoptest.Desktop, app *desktoptest.App) (*window.Snapshot, *copied) {
	return tap(t, d).readCopy(t, app)
}

func (s *tapped) readCopy(t *testing.T, app *desktoptest.App) (*window.Snapshot, *copied) {
	windows, err := s.Windows(t.Context(), app.PID)
	if err != nil {
		t.Fatal(err)
	}
	c := copyOf(t, windows[0])
	got, err := (&window.Reader{Source: c}).Read(t.Context(), window.Request{AppID: "linux.copy"})
	if err != nil {
		t.Fatal(err)
	}
	return got, c
}

// A copied node is also a Source, whose one window it is.
type copied struct {
	role, subrole, value string
	chars                int
	info                 window.Info
	children             []window.Node
}

func copyOf(t *testing.T, n window.Node) *copied {
	var c copied
	var errs [3]error
	c.role, c.subrole, errs[0] = n.Role(t.Context())
	c.info, errs[1] = n.Info(t.Context())
	c.value, c.chars, errs[2] = n.Value(t.Context(), 300)
	for {
		batch, _, err := n.Children(t.Context(), window.AllChildren, len(c.children), 100)
		if errors.Is(errs[2], errors.ErrUnsupported) {
			errs[2] = nil // a secure field has no value
		}
		if err := errors.Join(err, errors.Join(errs[:]...)); err != nil {
			t.Fatal(err)
		}
		if len(batch) == 0 {
			return &c
		}
		for _, child := range batch {
			c.children = append(c.children, copyOf(t, child))
		}
	}
}

func (c *copied) Apps(context.Context) ([]window.App, error) {
	return []window.App{appOf(1<<30, "copy")}, nil
}

func (c *copied) Windows(context.Context, int) ([]window.Node, error) { return []window.Node{c}, nil }
func (c *copied) Role(context.Context) (string, string, error)        { return c.role, c.subrole, nil }
func (c *copied) Info(context.Context) (window.Info, error)           { return c.info, nil }
func (c *copied) Value(context.Context, int) (string, int, error)     { return c.value, c.chars, nil }

func (c *copied) Children(_ context.Context, s window.Set, from, n int) ([]window.Node, int, error) {
	if s != window.AllChildren {
		return nil, 0, errors.ErrUnsupported
	}
	return c.children[from:min(from+n, len(c.children))], len(c.children), nil
}

func (c *copied) titles(role string) (titles []string) {
	if c.role == role {
		return []string{c.info.Title}
	}
	for _, child := range c.children {
		titles = append(titles, child.(*copied).titles(role)...)
	}
	return titles
}

func TestALongListShowsItsVisibleRows(t *testing.T) {
	d := desktoptest.Start(t)
	args := []string{"--list", "--column=Name"}
	for i := range 210 {
		args = append(args, fmt.Sprint("row", i))
	}
	got, copied := readAtLeisure(t, d, d.Launch("zenity", args...))
	const columnHeaders = 1
	if got.Omitted != 210+columnHeaders-200 || len(got.Search(`"row0"`)) != 1 || len(got.Search(`"row99"`)) != 0 {
		t.Errorf("want the middle omitted, and only the rows on screen shown:\n%s", got)
	}
	if diff := cmp.Diff(args[2:], copied.titles("AXCell")); diff != "" {
		t.Errorf("the cells (-want +got):\n%s", diff)
	}
}

func TestEveryKindOfWidget(t *testing.T) {
	d := desktoptest.Start(t)
	got, _ := readAtLeisure(t, d, d.Launch("gtk3-widget-factory"))

	lines := outline(got)
	for _, want := range []string{
		`AXRadioButton label="Page 1" value="on" actions=press`,
		`AXCheckBox label="checkbutton" value="off" disabled actions=press`,
		`AXCheckBox label="togglebutton" value="on" actions=press`,
		`AXSlider value="50"`,
		`AXTextField label="Click icon to change mode" actions=confirm,set`,
		`AXComboBox label="Left" actions=press`,
		`  AXCell label="Andrea" actions=confirm`,
		`  AXCell value="on" actions=press`,
		`  AXRadioButton/AXTabButton label="page 1" value="on"`,
		`  AXRadioButton/AXTabButton label="page 2" value="off"`,
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("no line is %s", want)
		}
	}
	if got.Stop != "none" || got.Elements[0].Role != textArea || got.Search("AXMenu") != nil {
		t.Errorf("want all of it, with the text first and no closed menu:\n%s", got)
	}
}
