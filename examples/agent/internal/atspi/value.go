package atspi

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Value is fetched only when it is asked for, and never for a secure field:
// GTK would give one bullet for each character.
func (n *node) Value(ctx context.Context, limit int) (value string, chars int, err error) {
	e, err := n.await(ctx)
	switch {
	case err != nil:
		return "", 0, err
	case e.role == secureField:
		return "", 0, errors.ErrUnsupported
	case e.role == checkBox, e.role == radioButton, slices.Contains(e.actions, "toggle"):
		value = "off"
		if e.states.has(stateChecked) || e.states.has(statePressed) || e.subrole == tab && e.states.has(stateSelected) {
			value = "on"
		}
	case e.role == staticText && e.name != "":
		value = e.name
	case e.has(number):
		var x float64
		err = n.send(ctx, getProperty, number, "CurrentValue").store(&x)
		value = strconv.FormatFloat(x, 'g', 10, 64)
	case e.has(text) && (e.name == "" || e.has(editableText) || e.role == textField || e.role == textArea):
		return n.text(ctx, limit) // any other element's text is its name
	}
	return value, utf8.RuneCountInString(value), err
}

func (n *node) text(ctx context.Context, limit int) (value string, chars int, err error) {
	var length int32
	err = n.send(ctx, getProperty, text, "CharacterCount").store(&length)
	if err == nil && length > 0 && int(length) <= limit {
		err = n.send(ctx, text+".GetText", int32(0), length).store(&value)
	}
	return value, int(length), err
}
