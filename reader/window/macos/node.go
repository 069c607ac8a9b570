package macos

import (
	"context"
	"errors"
	"strconv"
	"unicode/utf8"

	"github.com/sendproof/sendproof/reader/window"
)

const (
	secureField = "AXSecureTextField"
	staticText  = "AXStaticText"
	valueName   = "AXValue"
)

// A node is an element as a window.Reader sees it. One goroutine uses it.
type node struct {
	*element
	inBrowser bool // it is a window of an Electron or Chromium app

	role, subrole string // once they are known
}

func nodesOf(elements []*element, inBrowser bool) []window.Node {
	nodes := make([]window.Node, len(elements))
	for i, e := range elements {
		if e != nil {
			nodes[i] = &node{element: e, inBrowser: inBrowser}
		}
	}
	return nodes
}

func (n *node) Role(ctx context.Context) (role, subrole string, err error) {
	if n.role != "" {
		return n.role, n.subrole, nil
	}
	if role, err = n.text(ctx, "AXRole"); err != nil {
		return "", "", err
	}
	if role == "" {
		return "", "", errAbsent
	}
	subrole, err = n.text(ctx, "AXSubrole")
	if optional(err) != nil {
		return "", "", err
	}
	// Only its subrole tells a password field from any other.
	if err != nil && !errors.Is(err, errAbsent) && holdsText(role) {
		subrole = window.MaybeSecure
	}
	n.role, n.subrole = role, subrole
	return role, subrole, nil
}

func holdsText(role string) bool {
	return role == "AXTextField" || role == "AXTextArea" || role == "AXComboBox"
}

func (n *node) secure() bool {
	return n.role == secureField || n.subrole == secureField || n.subrole == window.MaybeSecure
}

func (n *node) Value(ctx context.Context, limit int) (text string, chars int, err error) {
	if _, _, err := n.Role(ctx); err != nil {
		return "", 0, err
	}
	if n.secure() || n.role == "AXHeading" { // a heading's value is its level
		return "", 0, errors.ErrUnsupported
	}
	if holdsText(n.role) {
		var units float64
		err := n.attribute(ctx, "AXNumberOfCharacters", func(value ref) { units, _ = n.sys.number(value) })
		// A character takes at most two UTF-16 units.
		if optional(err) != nil || units > 2*float64(limit) {
			return "", whole(units), err
		}
	}
	err = n.attribute(ctx, valueName, func(value ref) { text = n.sys.format(value) })
	return text, utf8.RuneCountInString(text), err
}

// format words a value that is a number, a boolean or a text.
func (s *system) format(value ref) string {
	if x, ok := s.number(value); ok {
		return strconv.FormatFloat(x, 'g', 10, 64)
	}
	if on, ok := s.boolean(value); ok {
		return strconv.FormatBool(on)
	}
	return s.text(value)
}

var setNames = map[window.Set]string{
	window.AllChildren:  "AXChildren",
	window.VisibleRows:  "AXVisibleRows",
	window.SelectedRows: "AXSelectedRows",
}

func (n *node) Children(ctx context.Context, s window.Set, from, count int) ([]window.Node, int, error) {
	name, ok := setNames[s]
	if !ok {
		return nil, 0, errors.ErrUnsupported
	}
	children, total, err := n.relatives(ctx, name, from, count)
	if s == window.AllChildren && errors.Is(err, errAbsent) {
		return nil, 0, nil // a leaf
	}
	return nodesOf(children, false), total, err
}
