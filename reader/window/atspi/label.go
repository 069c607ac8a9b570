package atspi

import (
	"context"
	"errors"

	"github.com/sendproof/sendproof/reader/window"
)

const relationLabelledBy = 2

type relation struct {
	Kind    uint32
	Targets []reference
}

// fetchLabel finds what a control with no name is called: by the label beside
// it, or else by its placeholder.
func (n *node) fetchLabel(ctx context.Context) error {
	e := &n.element
	var relations []relation
	if err := n.send(ctx, accessible+".GetRelationSet").storeIfAny(&relations); err != nil {
		return err
	}
	for _, r := range relations {
		if r.Kind == relationLabelledBy && len(r.Targets) > 0 && r.Targets[0].Name == n.ref.Name {
			err := send(ctx, n.bus, r.Targets[0], getProperty, accessible, "Name").storeIfAny(&e.info.Title)
			e.info.Title = n.toolkit.realName(e.info.Title)
			if errors.Is(err, window.ErrGone) {
				return nil // the label is, but not the control
			}
			return err
		}
	}
	if !e.has(editableText) {
		return nil
	}
	var attributes map[string]string
	err := n.send(ctx, accessible+".GetAttributes").storeIfAny(&attributes)
	e.info.Placeholder = attributes["placeholder-text"]
	return err
}
