package atspi

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Value is fetched only when it is asked for, and never for a secure field:
// GTK 3 would give one bullet for each character, and GTK 4 the password.
func (n *node) Value(ctx context.Context, limit int) (value string, chars int, err error) {
	e, err := n.await(ctx)
	switch {
	case err != nil:
		return "", 0, err
	case e.secure():
		return "", 0, errors.ErrUnsupported
	case e.role == checkBox, e.role == radioButton, slices.Contains(e.actions, "toggle"):
		value = "off"
		if e.states.has(stateChecked) || e.states.has(statePressed) || e.isCurrentTab() {
			value = "on"
		}
	case e.role == staticText && e.name != "":
		value = e.name
	case e.has(number):
		var x float64
		err = n.send(ctx, getProperty, number, "CurrentValue").store(&x)
		value = strconv.FormatFloat(x, 'g', 10, 64)
	case n.textIsChildren():
	case e.has(text) && (e.name == "" || e.has(editableText) || e.isField()):
		return n.text(ctx, limit) // any other element's text is its name
	}
	return value, utf8.RuneCountInString(value), err
}

// isCurrentTab allows for Qt, which calls the current tab focused and not selected.
func (e *element) isCurrentTab() bool {
	return e.subrole == tab && (e.states.has(stateSelected) || e.states.has(stateFocused))
}

func (n *node) text(ctx context.Context, limit int) (value string, chars int, err error) {
	var length int32
	err = n.send(ctx, getProperty, text, "CharacterCount").store(&length)
	if err == nil && length > 0 && int(length) <= limit {
		err = n.send(ctx, text+".GetText", int32(0), length).store(&value)
	}
	return value, int(length), err
}
