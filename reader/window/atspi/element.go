package atspi

import (
	"cmp"
	"context"
	"image"
	"math"
	"path"
	"slices"
	"strconv"

	"github.com/sendproof/sendproof/reader/window"
)

const (
	screenCoordinates = uint32(0)
	windowCoordinates = uint32(1) // Wayland has no others

	maxActions = 16
	shortList  = 100 // children that are listed in one call
)

// An element is all that AT-SPI says about a node, apart from its value.
type element struct {
	role, subrole, name string
	states              states
	interfaces, actions []string
	info                window.Info
	childCount          int
	children            []reference // all of them, if they are few
}

func (e *element) has(iface string) bool { return slices.Contains(e.interfaces, iface) }
func (e *element) isField() bool         { return e.role == textField || e.role == textArea }
func (e *element) secure() bool          { return e.role == secureField || e.subrole == window.MaybeSecure }

// isTextView tells GTK 4's text view from an entry that calls itself multi-line.
// Actions come from a widget's class. An entry has no menu of its own, and the
// bare text widget inside one, which has, can also toggle its visibility.
func (e *element) isTextView() bool {
	allKnown := len(e.actions) < maxActions && !slices.Contains(e.actions, "")
	return e.role == textArea && allKnown && slices.Contains(e.actions, "menu.popup") && !slices.Contains(e.actions, "misc.toggle-visibility")
}

// hidden reports such things as a closed menu and the pages behind a tab. They
// are given no children, so that a Reader passes over them.
func (e *element) hidden() bool {
	return e.info.Frame != nil && e.info.Frame.Empty() && !e.states.has(stateShowing) && !e.info.OffScreen
}

type extents struct{ X, Y, Width, Height int32 }

func (x extents) frame() *image.Rectangle {
	switch {
	case x.X == math.MinInt32: // GTK's place for what is not on screen
		return &image.Rectangle{}
	case x.Width < 0 || x.Height < 0:
		return nil
	}
	return new(image.Rect(0, 0, int(x.Width), int(x.Height)).Add(image.Pt(int(x.X), int(x.Y))))
}

// fetchOutline asks what every element is asked. Only the role is required.
func (n *node) fetchOutline(ctx context.Context) error {
	var (
		e     = &n.element
		role  uint32
		props properties
		box   = extents{Width: -1}

		roleReply       = n.send(ctx, accessible+".GetRole")
		statesReply     = n.send(ctx, accessible+".GetState")
		interfacesReply = n.send(ctx, accessible+".GetInterfaces")
		boxReply        = n.send(ctx, component+".GetExtents", n.toolkit.coordinates())
	)
	if err := cmp.Or(n.fetchProperties(ctx, &props), roleReply.store(&role),
		statesReply.storeIfAny(&e.states), interfacesReply.storeIfAny(&e.interfaces)); err != nil {
		return err
	}
	if e.has(component) {
		if err := boxReply.storeIfAny(&box); err != nil {
			return err
		}
	}
	e.childCount = max(0, int(props.childCount))
	e.role, e.subrole = n.classify(role)
	n.describe(props)
	n.place(box)
	// Chromium's untitled frames are popups.
	e.info.HoldsPage = n.toolkit.chromium && n.isWindow && role == roleFrame && e.name != ""
	if e.hidden() || e.secure() {
		e.childCount = 0
	}
	return nil
}

// describe fills in what the element's role, states and properties tell.
func (n *node) describe(props properties) {
	e := &n.element
	if e.name = props.name; e.role != staticText {
		e.name = n.toolkit.realName(props.name)
	}
	e.info = window.Info{
		Description: props.description,
		Identifier:  props.id,
		Focused:     e.states.has(stateFocused),
		Disabled:    e.states != nil && !e.states.has(stateSensitive) && e.subrole != tab, // GTK never calls a tab sensitive
		Writable:    e.states.has(stateEditable) && (e.has(editableText) || e.isField()),
	}
	if e.role != staticText { // whose name is its value
		e.info.Title = e.name
	}
	if e.role == topLevel {
		e.info.Focused = e.states.has(stateActive)
		e.info.WindowID, _ = strconv.Atoi(path.Base(string(n.ref.Path))) // AT-SPI has none, but this lasts as long as the window
	}
}

// place fills in where the element is, and whether it can be seen.
func (n *node) place(box extents) {
	e := &n.element
	e.info.Frame = box.frame()
	switch {
	case !n.toolkit.hidesByState || e.states == nil:
	case e.role == list && e.info.Frame != nil && e.info.Frame.Empty():
		e.childCount = 0 // Qt says that a closed combo box shows its list
	case e.states.has(stateShowing):
	case e.states.has(stateVisible):
		e.info.OffScreen = true
	default:
		e.info.Frame = &image.Rectangle{}
	}
}

// fetchDetails asks what the outline shows to be worth asking.
func (n *node) fetchDetails(ctx context.Context) error {
	e := &n.element
	if e.role == staticText && e.childCount == 0 {
		return nil
	}
	if n.toolkit.chromium {
		if err := n.fetchMarkup(ctx); err != nil {
			return err
		}
	}
	var children *reply
	if 0 < e.childCount && e.childCount <= shortList {
		children = new(n.send(ctx, accessible+".GetChildren"))
	}
	if e.has(action) {
		if err := n.fetchActions(ctx); err != nil {
			return err
		}
	}
	if n.toolkit.textViewsByActions && e.isTextView() {
		e.subrole = ""
	}
	// Chromium has made the label into the name already.
	if e.name == "" && !n.toolkit.chromium && (len(e.info.Actions) > 0 || e.has(number) || e.has(editableText)) {
		if err := n.fetchLabel(ctx); err != nil {
			return err
		}
	}
	if children == nil {
		return nil
	}
	return children.storeIfAny(&e.children)
}

// fetchActions asks for each name, since GetActions gives them translated.
func (n *node) fetchActions(ctx context.Context) error {
	e := &n.element
	count := int32(1) // in Chromium, those after the first only scroll and open the context menu
	if !n.toolkit.chromium {
		count = 0
		if err := n.send(ctx, getProperty, action, "NActions").storeIfAny(&count); err != nil {
			return err
		}
	}
	var replies []reply
	for i := range min(count, maxActions) {
		replies = append(replies, n.send(ctx, action+".GetName", i))
	}
	for _, r := range replies {
		var name string
		if err := r.storeIfAny(&name); err != nil {
			return err
		}
		e.actions = append(e.actions, name)
		if known, ok := actionNames[name]; ok {
			e.info.Actions = append(e.info.Actions, known)
		}
	}
	return nil
}
