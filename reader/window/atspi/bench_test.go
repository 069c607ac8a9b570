package atspi

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/sendproof/sendproof/internal/testing/desktoptest"
	"github.com/sendproof/sendproof/reader/window"
)

// BenchmarkWidgetFactory reads gtk3-widget-factory in turn with a Reader and
// with two plain walks: of the whole tree, and of just the elements that the
// Reader visits. It should be at least twice as fast as a plain walk, and the
// library's own work should be under 5% of it.
func BenchmarkWidgetFactory(b *testing.B) {
	d := desktoptest.Start(b)
	app := d.Launch("gtk3-widget-factory")
	source, err := Connect(b.Context(), d.BusAddress())
	if err != nil {
		b.Fatal(err)
	}
	defer source.Close()
	windows, err := source.Windows(b.Context(), app.PID)
	if err != nil {
		b.Fatal(err)
	}
	top := windows[0].(*node).ref

	var whole, same, read, own []float64
	for b.Loop() {
		all, shown := plainWalk{b: b, source: source}, plainWalk{b: b, source: source, skipHidden: true}
		whole = append(whole, milliseconds(func() { all.visit(top) }))
		same = append(same, milliseconds(func() { shown.visit(top) }))

		clocked := &clockedSource{source: source}
		reader := window.Reader{Source: clocked, Floor: Floor()}
		var s *window.Snapshot
		took := milliseconds(func() {
			if s, err = reader.Read(b.Context(), window.Request{AppID: "linux.gtk3-widget-factory"}); err == nil {
				_ = s.String()
			}
		})
		if err != nil || s.Stop != "none" || s.Visited != shown.elements-1 {
			b.Fatalf("want a whole read of the plain walk's %d elements, got %v\n%v", shown.elements-1, err, s)
		}
		read, own = append(read, took), append(own, took-clocked.spent.Seconds()*1e3)
		b.ReportMetric(float64(all.elements), "elements-whole")
		b.ReportMetric(float64(shown.elements), "elements-same")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(read), "ms-read")
	b.ReportMetric(median(whole), "ms-plain-whole")
	b.ReportMetric(median(same), "ms-plain-same")
	b.ReportMetric(median(whole)/median(read), "speedup-whole")
	b.ReportMetric(median(same)/median(read), "speedup-same")
	b.ReportMetric(100*median(own)/median(read), "%-library")
}

func milliseconds(f func()) float64 {
	start := time.Now()
	f()
	return time.Since(start).Seconds() * 1e3
}

func median(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }

// A plainWalk asks for the facts that a read uses, each call in turn.
type plainWalk struct {
	b          *testing.B
	source     *Source
	skipHidden bool
	elements   int
}

func (w *plainWalk) visit(ref reference) {
	ask := func(into any, method string, args ...any) {
		if err := send(w.b.Context(), w.source.bus, ref, method, args...).store(into); err != nil {
			w.b.Fatal(method, err)
		}
	}
	var e element
	var box extents
	var children, count int32
	w.elements++
	ask(new(uint32), accessible+".GetRole")
	ask(&e.states, accessible+".GetState")
	ask(&e.interfaces, accessible+".GetInterfaces")
	if e.has(component) {
		ask(&box, component+".GetExtents", windowCoordinates)
	}
	if e.info.Frame = box.frame(); w.skipHidden && e.hidden() {
		return
	}
	for _, name := range []string{"Name", "Description", "AccessibleId"} {
		ask(new(string), getProperty, accessible, name)
	}
	ask(new([]relation), accessible+".GetRelationSet")
	if e.has(action) {
		ask(&count, getProperty, action, "NActions")
		for i := range count {
			ask(new(string), action+".GetName", i)
		}
	}
	if e.has(number) {
		ask(new(float64), getProperty, number, "CurrentValue")
	} else if e.has(text) {
		ask(&count, getProperty, text, "CharacterCount")
		ask(new(string), text+".GetText", int32(0), count)
	}
	ask(&children, getProperty, accessible, "ChildCount")
	for i := range children {
		var child reference
		ask(&child, accessible+".GetChildAtIndex", i)
		w.visit(child)
	}
}

// A clockedSource adds up the time that a Reader spends in a Source.
type clockedSource struct {
	source window.Source
	spent  time.Duration
}

func (c *clockedSource) since(start time.Time) { c.spent += time.Since(start) }

func (c *clockedSource) clock(nodes []window.Node) []window.Node {
	for i, n := range nodes {
		nodes[i] = clockedNode{c, n}
	}
	return nodes
}

func (c *clockedSource) Apps(ctx context.Context) ([]window.App, error) {
	defer c.since(time.Now())
	return c.source.Apps(ctx)
}

func (c *clockedSource) Windows(ctx context.Context, pid int) ([]window.Node, error) {
	defer c.since(time.Now())
	nodes, err := c.source.Windows(ctx, pid)
	return c.clock(nodes), err
}

type clockedNode struct {
	*clockedSource
	node window.Node
}

func (n clockedNode) Role(ctx context.Context) (string, string, error) {
	defer n.since(time.Now())
	return n.node.Role(ctx)
}

func (n clockedNode) Info(ctx context.Context) (window.Info, error) {
	defer n.since(time.Now())
	return n.node.Info(ctx)
}

func (n clockedNode) Value(ctx context.Context, limit int) (string, int, error) {
	defer n.since(time.Now())
	return n.node.Value(ctx, limit)
}

func (n clockedNode) Children(ctx context.Context, s window.Set, from, count int) ([]window.Node, int, error) {
	defer n.since(time.Now())
	nodes, total, err := n.node.Children(ctx, s, from, count)
	return n.clock(nodes), total, err
}
