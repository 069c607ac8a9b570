package atspi

import (
	"cmp"
	"context"
	"image"
	"math"
	"path"
	"slices"
	"strconv"

	"github.com/godbus/dbus/v5"

	"github.com/sendproof/sendproof/reader/window"
)

const (
	windowCoordinates = uint32(1) // Wayland has no others
	maxActions        = 8
	shortList         = 100 // children that are listed in one call

	tab = "AXTabButton"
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

type extents struct{ X, Y, Width, Height int32 }

// fetchOutline asks what every element is asked.
func (n *node) fetchOutline(ctx context.Context) error {
	var (
		e          = &n.element
		role       uint32
		properties map[string]dbus.Variant
		box        = extents{Width: -1}

		roleReply       = n.send(ctx, accessible+".GetRole")
		statesReply     = n.send(ctx, accessible+".GetState")
		interfacesReply = n.send(ctx, accessible+".GetInterfaces")
		propertiesReply = n.send(ctx, getProperties, accessible)
		boxReply        = n.send(ctx, component+".GetExtents", windowCoordinates)
	)
	if err := cmp.Or(roleReply.store(&role), statesReply.storeIfAny(&e.states),
		interfacesReply.storeIfAny(&e.interfaces), propertiesReply.storeIfAny(&properties)); err != nil {
		return err
	}
	if e.has(component) {
		if err := boxReply.storeIfAny(&box); err != nil {
			return err
		}
	}

	e.role, e.name = roleName(role, e.states), property[string](properties, "Name")
	e.info = window.Info{
		Description: property[string](properties, "Description"),
		Identifier:  property[string](properties, "AccessibleId"),
		Frame:       box.frame(),
		Focused:     e.states.has(stateFocused),
		Disabled:    e.states != nil && !e.states.has(stateSensitive),
		Writable:    e.has(editableText) && e.states.has(stateEditable),
	}
	switch {
	case role == rolePageTab:
		e.subrole, e.info.Disabled = tab, false // GTK never calls a tab sensitive
	case e.role == topLevel:
		e.info.Focused = e.states.has(stateActive)
		e.info.WindowID, _ = strconv.Atoi(path.Base(string(n.ref.Path))) // AT-SPI has none, but this lasts as long as the window
	}
	if e.role != staticText { // whose name is its value
		e.info.Title = e.name
	}
	if !e.hidden() && e.role != secureField {
		e.childCount = max(0, int(property[int32](properties, "ChildCount")))
	}
	return nil
}

func property[T any](properties map[string]dbus.Variant, name string) T {
	value, _ := properties[name].Value().(T)
	return value
}

func (x extents) frame() *image.Rectangle {
	switch {
	case x.X == math.MinInt32: // GTK's place for what is not on screen
		return &image.Rectangle{}
	case x.Width < 0 || x.Height < 0:
		return nil
	}
	return new(image.Rect(0, 0, int(x.Width), int(x.Height)).Add(image.Pt(int(x.X), int(x.Y))))
}

// hidden reports such things as a closed menu and the pages behind a tab. They
// are given no children, so that a Reader passes over them.
func (e *element) hidden() bool {
	return e.info.Frame != nil && e.info.Frame.Empty() && !e.states.has(stateShowing)
}

// fetchDetails asks what the outline shows to be worth asking.
func (n *node) fetchDetails(ctx context.Context) error {
	e := &n.element
	var children *reply
	if 0 < e.childCount && e.childCount <= shortList {
		children = new(n.send(ctx, accessible+".GetChildren"))
	}
	if e.has(action) {
		if err := n.fetchActions(ctx); err != nil {
			return err
		}
	}
	if e.name == "" && (e.has(action) || e.has(number) || e.has(editableText)) {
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
	var count int32
	err := n.send(ctx, getProperty, action, "NActions").storeIfAny(&count)
	for i := int32(0); err == nil && i < min(count, maxActions); i++ {
		var name string
		err = n.send(ctx, action+".GetName", i).storeIfAny(&name)
		e.actions = append(e.actions, name)
		if known, ok := actionNames[name]; ok {
			e.info.Actions = append(e.info.Actions, known)
		}
	}
	return err
}
