package window

import (
	"context"
	"slices"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// An Element is one line of a [Snapshot]. Its text is cleaned and redacted.
type Element struct {
	Role, Subrole string
	Label, Value  string

	// Ref names the element within its Snapshot: a:identifier, else
	// n:Role:"label", else a path of child indexes such as p:0.3.v2, where v
	// counts visible rows. It is the first of these that fits no other element.
	Ref string
	// Fingerprint hashes the role, the label as shown, and the frame within the
	// window to the nearest 32 points.
	Fingerprint string

	Depth int // the indent: how many of its ancestors are shown above it

	// The lengths of a label and a value that were too long to show.
	LabelChars, ValueChars int

	// Actions holds any of press, menu, adjust, confirm, pick and set, in that
	// order. They tell what a person could do; this package does none of them.
	Actions []string

	// Secure marks a password field, or a field with the Subrole [MaybeSecure]. It
	// has no value, no length and no children.
	Secure bool

	Focused, Disabled bool
	Redacted          bool // part of a URL, or what may be a password, was removed
}

// rawText is an element's label and value as the app gave them. It is never
// shown. A text that is too long to show is left empty.
type rawText struct {
	label, value string
	bullets      int // in a masked field, whose value is left empty
}

// describe reads the value of p, and returns its Element without a place.
func describe(ctx context.Context, p probe, info Info) (Element, rawText, error) {
	text, chars, err := p.value(ctx)
	if err != nil {
		return Element{}, rawText{}, err
	}
	var raw rawText
	var label displaytext.AppText
	label, raw.label = labelOf(info)
	if raw.bullets = maskedLength(p.role, text); raw.bullets > 0 {
		p.subrole, text, chars = MaybeSecure, "", 0
	}
	value := displaytext.AppText{LeftOut: chars}
	if chars <= displaytext.MaxChars {
		value = displaytext.Redact(text)
	}
	if value.LeftOut == 0 {
		raw.value = text
	}
	e := Element{
		Role: p.role, Subrole: p.subrole,
		Label: label.Shown, LabelChars: label.LeftOut,
		Value: value.Shown, ValueChars: value.LeftOut,
		Actions: actionsOf(info),
		Secure:  p.secure(), Focused: info.Focused, Disabled: info.Disabled,
		Redacted: label.Redacted || value.Redacted,
	}
	if state, ok := toggleStates[e.Value]; ok && toggleRoles.has(e) {
		e.Value = state
	}
	if info.Writable && !e.Secure && !gaugeRoles.has(e) {
		e.Actions = append(e.Actions, "set")
	}
	return e, raw, nil
}

// toggleStates lets a Source pass on a toggle's value as macOS gives it.
var toggleStates = map[string]string{"0": "off", "false": "off", "1": "on", "true": "on"}

func labelOf(info Info) (label displaytext.AppText, raw string) {
	for _, raw := range []string{info.Title, info.Description, info.Placeholder} {
		switch label := displaytext.Redact(raw); {
		case label.LeftOut > 0:
			return label, ""
		case label.Shown != "":
			return label, raw
		}
	}
	return displaytext.AppText{}, ""
}

var actionNames = []struct{ source, shown string }{
	{"AXPress", "press"},
	{"AXShowMenu", "menu"},
	{"AXIncrement", "adjust"},
	{"AXDecrement", "adjust"},
	{"AXConfirm", "confirm"},
	{"AXPick", "pick"},
}

func actionsOf(info Info) (actions []string) {
	for _, name := range actionNames {
		if slices.Contains(info.Actions, name.source) {
			actions = append(actions, name.shown)
		}
	}
	return slices.Compact(actions)
}

func (e Element) hasText() bool {
	return e.Label != "" || e.Value != "" || e.LabelChars > 0 || e.ValueChars > 0
}

func (e Element) worthShowing() bool {
	return e.hasText() || len(e.Actions) > 0 || e.Secure || structureRoles[e.Role]
}

// isWrapper reports an element that is mere layout. A context menu does not
// change that, since web content gives one to everything.
func isWrapper(e Element, identifier string) bool {
	return wrapperRoles[e.Role] && !e.Secure && !e.hasText() && identifier == "" &&
		!slices.ContainsFunc(e.Actions, func(action string) bool { return action != "menu" })
}
