package window

import (
	"context"
	"image"
)

// A Source is a system's accessibility interface.
//
// Every method of a Source and of its Nodes must return when its context ends.
// An error should wrap one of these. Any other fails the whole read.
//
//   - [context.DeadlineExceeded]: the app did not answer.
//   - [context.Canceled]: the caller gave up.
//   - [ErrGone]: the element or the process no longer exists.
//   - [io/fs.ErrPermission]: the host may not read other apps.
//   - [errors.ErrUnsupported]: the element lacks what was asked for, or the app
//     failed to give it. The rest of the window is still read.
type Source interface {
	// Apps lists every running process that can own a window. It should ask
	// the system and not the apps, which can hang or lie.
	Apps(ctx context.Context) ([]App, error)
	Windows(ctx context.Context, pid int) ([]Node, error)
}

// A Switcher is a Source for a system where some apps show their elements only
// while a switch is on: AXManualAccessibility for Electron, and
// AXEnhancedUserInterface for Chromium. It tells which from the app's own
// files. The switch is all that a Reader ever writes.
type Switcher interface {
	// Switch returns the name "" for an app that has none. The name is logged.
	Switch(ctx context.Context, pid int) (name string, on bool, err error)
	SetSwitch(ctx context.Context, pid int, on bool) error
}

// A Diagnoser is a Source for a system where an app can run without being in
// [Source.Apps]. A Reader asks it before saying that an app is not running.
type Diagnoser interface {
	// Unreachable lists the running processes that the Source cannot read. The
	// remedy tells the person how to make one readable.
	Unreachable(ctx context.Context) (apps []App, remedy string, err error)
}

// An App is a running process.
type App struct {
	ID, Name string
	PID      int

	Application bool // not an extension, a view service or a bare executable
	Refused     bool // the Source knows it for a terminal, a password manager or the like
	OnScreen    bool // it has a visible window
	Frontmost   bool // or, while secure input is on, it may be
	SecureInput bool // the system's secure input is on
}

// A Node is a window or an element of one.
type Node interface {
	// Role is asked first. If either result is AXSecureTextField or
	// [MaybeSecure], the Node is asked for nothing else but its Info.
	Role(ctx context.Context) (role, subrole string, err error)

	// Info never touches the value or its length.
	Info(ctx context.Context) (Info, error)

	// Value returns a text, a number, or "on" or "off", and its length. It
	// need not fetch a text of over limit characters, only its length.
	Value(ctx context.Context, limit int) (text string, chars int, err error)

	// Children returns up to n nodes of a Set, starting at index from, and the
	// size of the whole Set. It returns errors.ErrUnsupported for a Set that
	// the node does not have. A nil Node stands for a child that the Source
	// withholds, and counts as omitted.
	Children(ctx context.Context, s Set, from, n int) (nodes []Node, total int, err error)
}

// MaybeSecure is the subrole for a field that might hold a password, because
// its app does not tell such fields from others. It is read as a secure field.
// A Reader also gives this subrole to a field whose value is nothing but bullets.
const MaybeSecure = "AXMaybeSecure"

// A Set is a selection of a Node's children.
type Set int

// Only an AXList, AXTable or AXOutline is asked for its rows.
const (
	AllChildren Set = iota
	VisibleRows
	SelectedRows
)

// Info is what a Node says about itself, apart from its value.
type Info struct {
	Title, Description, Placeholder, Identifier string

	Actions []string // by their macOS names, such as AXPress

	// Frame is in points, and in the same coordinates as the window's own.
	// It is nil for a node with no position.
	Frame *image.Rectangle

	WindowID int // of a window; 0: unknown

	Main, Focused, Disabled bool
	Writable                bool // its value can be replaced

	// These are for web pages. A Source that cannot tell leaves them false.
	HoldsPage bool // a browser's window: without an AXWebArea, the read is not complete
	OffScreen bool // scrolled out of view, even if Frame lies within the window
	Block     bool // it starts and ends a line of text, as a paragraph does
	OwnLabel  bool // its Title is not made from other elements, so no field's text is in it
}
