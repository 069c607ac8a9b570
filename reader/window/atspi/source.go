// Package atspi is a [window.Source] for Linux. It speaks AT-SPI, the
// accessibility protocol of Linux desktops, over D-Bus, and only ever reads.
//
// It knows only the apps that have joined the accessibility bus, so it cannot
// tell [window.Reader.Capture] what else is on screen. Use it for Read alone.
package atspi

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/godbus/dbus/v5"

	"github.com/sendproof/sendproof/reader/window"
)

var (
	launcher = reference{"org.a11y.Bus", "/org/a11y/bus"}
	registry = reference{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"}
	daemon   = reference{"org.freedesktop.DBus", "/org/freedesktop/DBus"}
)

// A Source is a connection to a desktop's accessibility bus. It is safe for
// concurrent use.
type Source struct {
	bus        *dbus.Conn
	sessionBus string
}

// Connect finds the accessibility bus through the session bus at an address,
// which is normally $DBUS_SESSION_BUS_ADDRESS. The context bounds only that.
func Connect(ctx context.Context, sessionBus string) (*Source, error) {
	return connect(ctx, sessionBus)
}

func connect(ctx context.Context, sessionBus string, options ...dbus.ConnOption) (*Source, error) {
	if sessionBus == "" {
		return nil, errors.New("atspi: there is no session bus: run in a desktop session, with DBUS_SESSION_BUS_ADDRESS set")
	}
	session, err := dial(ctx, sessionBus)
	if err != nil {
		return nil, fmt.Errorf("atspi: connect to the session bus: %w: check DBUS_SESSION_BUS_ADDRESS", err)
	}
	defer session.Close()

	var address string
	if err := session.Object(launcher.Name, launcher.Path).CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&address); err != nil {
		return nil, fmt.Errorf("atspi: find the accessibility bus: %w: install at-spi2-core", err)
	}
	bus, err := dial(ctx, address, options...)
	if err != nil {
		return nil, fmt.Errorf("atspi: connect to the accessibility bus: %w: run as the desktop's user, outside any sandbox", err)
	}
	return &Source{bus, sessionBus}, nil
}

// Close ends the connection, and any call that is waiting on it.
func (s *Source) Close() error { return s.bus.Close() }

// Apps lists the processes on the accessibility bus. It asks them nothing, so a
// hung one does not delay it and none can give a false name: the bus vouches for
// the pid, and /proc for the executable. A process whose executable cannot be
// inspected has no id, so a Reader says that it is not running.
func (s *Source) Apps(ctx context.Context) ([]window.App, error) {
	roots, err := s.roots(ctx)
	var apps []window.App
	for _, r := range roots {
		if !slices.ContainsFunc(apps, func(a window.App) bool { return a.PID == r.pid }) {
			apps = append(apps, identify(r.pid))
		}
	}
	return apps, err
}

// Windows lists the windows of a process, which may have joined the bus more
// than once. AT-SPI has no window ids, so a window's id is the number at the end
// of its object path. GTK 4's have none.
//
// Roles and actions get their macOS names. A role that has none is AXUnknown, and
// still shows its text. A label's name is its value, a toggle's value is "on" or
// "off", and editable text is writable. A control with no name takes that of its
// label, or else its placeholder. What is not on screen, such as a closed menu or
// the page behind a tab, has no area and no children. No list has visible rows.
//
// GTK 4 gives the text of an entry that shows bullets, and nothing tells that
// entry from others. So in GTK 4, and in a toolkit that is not known, whatever
// takes text is [window.MaybeSecure]. A spin button is not, since only its number
// is read, and nor is GTK 4's text view, which cannot hide its text.
func (s *Source) Windows(ctx context.Context, pid int) ([]window.Node, error) {
	roots, err := s.roots(ctx)
	if err != nil {
		return nil, err
	}
	if roots = slices.DeleteFunc(roots, func(r root) bool { return r.pid != pid }); len(roots) == 0 {
		return nil, window.ErrGone
	}
	var windows []window.Node
	for _, r := range roots {
		toolkit, refs, err := s.topLevels(ctx, r.reference)
		if err != nil {
			return nil, err
		}
		app := &node{bus: s.bus, toolkit: toolkit, ref: r.reference, isRoot: true}
		windows = append(windows, app.adopt(refs)...)
	}
	return windows, nil
}

// A root is the top of an app's tree, with the pid that the bus vouches for.
type root struct {
	reference
	pid int
}

func (s *Source) roots(ctx context.Context) ([]root, error) {
	var refs []reference
	if err := send(ctx, s.bus, registry, accessible+".GetChildren").store(&refs); errors.Is(err, window.ErrGone) {
		return nil, nil // the first app starts the registry
	} else if err != nil {
		return nil, err
	}
	replies := make([]reply, len(refs))
	for i, ref := range refs {
		replies[i] = send(ctx, s.bus, daemon, "org.freedesktop.DBus.GetConnectionUnixProcessID", ref.Name)
	}
	var roots []root
	for i, reply := range replies {
		var pid uint32
		if err := reply.store(&pid); err == nil {
			roots = append(roots, root{refs[i], int(pid)})
		} else if !errors.Is(err, window.ErrGone) {
			return nil, err
		}
	}
	return roots, nil
}
