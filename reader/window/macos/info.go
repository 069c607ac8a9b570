package macos

import (
	"context"
	"errors"
	"image"
	"math"

	"github.com/sendproof/sendproof/reader/window"
)

const maxActions = 32

// infoNames must never hold the value or its length: Info is asked of secure
// fields too.
var infoNames = []string{
	"AXTitle", "AXDescription", "AXPlaceholderValue", "AXIdentifier", "AXTitleUIElement",
	"AXPosition", "AXSize", "AXEnabled", "AXFocused", "AXMain",
}

func (n *node) Info(ctx context.Context) (info window.Info, err error) {
	if _, _, err := n.Role(ctx); err != nil {
		return info, err
	}
	for _, fetch := range []func(context.Context, *window.Info) error{n.fetchAttributes, n.fetchActions, n.fetchWritable, n.fetchWindow} {
		if err := optional(fetch(ctx, &info)); err != nil {
			return window.Info{}, err
		}
	}
	return info, nil
}

func (n *node) fetchAttributes(ctx context.Context, info *window.Info) error {
	s := n.sys
	var label *element
	err := n.attributes(ctx, infoNames, func(values map[string]ref) {
		info.Title, info.Description = s.text(values["AXTitle"]), s.text(values["AXDescription"])
		info.Placeholder, info.Identifier = s.text(values["AXPlaceholderValue"]), s.text(values["AXIdentifier"])
		info.Frame = s.frame(values["AXPosition"], values["AXSize"])
		info.Focused, _ = s.boolean(values["AXFocused"])
		info.Main, _ = s.boolean(values["AXMain"])
		enabled, known := s.boolean(values["AXEnabled"])
		info.Disabled = known && !enabled
		if info.Title == "" && info.Description == "" {
			label = n.relative(values["AXTitleUIElement"])
		}
	})
	if label != nil {
		info.Title, err = textOfLabel(ctx, &node{element: label})
	}
	return err
}

// textOfLabel reads only a static text, since an app can name any element as a
// label, even a password field. A label that is gone is no loss to its control.
func textOfLabel(ctx context.Context, label *node) (text string, err error) {
	role, _, err := label.Role(ctx)
	if role == staticText && !label.secure() {
		text, err = label.text(ctx, valueName)
	}
	if errors.Is(err, window.ErrGone) {
		return "", nil
	}
	return text, err
}

func (s *system) frame(position, size ref) *image.Rectangle {
	at, hasPosition := s.pair(position, pointPair)
	extent, hasSize := s.pair(size, sizePair)
	if !hasPosition || !hasSize {
		return nil
	}
	return new(image.Rect(whole(at[0]), whole(at[1]), whole(at[0]+extent[0]), whole(at[1]+extent[1])))
}

// whole rounds a number that an app gave, which may be infinite or none at all.
func whole(x float64) int {
	if math.IsNaN(x) {
		return 0
	}
	return int(math.Round(min(max(x, math.MinInt32), math.MaxInt32)))
}

func (n *node) fetchActions(ctx context.Context, info *window.Info) error {
	return n.with(ctx, n.sys.copyActions, func(names ref) {
		for _, name := range n.sys.items(names, maxActions) {
			info.Actions = append(info.Actions, n.sys.text(name))
		}
	})
}

func (n *node) fetchWritable(ctx context.Context, info *window.Info) error {
	if !holdsText(n.role) || n.secure() {
		return nil
	}
	var settable uint8
	err := n.ask(ctx, func(element ref) axError { return n.sys.isSettable(element, n.sys.name(valueName), &settable) })
	info.Writable = settable != 0
	return err
}

func (n *node) fetchWindow(ctx context.Context, info *window.Info) error {
	info.HoldsPage = n.inBrowser && n.subrole == "AXStandardWindow"
	if n.role != "AXWindow" || n.sys.windowID == nil {
		return nil
	}
	var id uint32
	err := n.ask(ctx, func(element ref) axError { return n.sys.windowID(element, &id) })
	info.WindowID = int(id)
	return err
}
