package atspi

import (
	"context"
	"slices"
	"strings"
)

// Chromium gives a page's text three times: as runs that are leaves, again in
// the text of each run's parent, and often in that parent's name. Only the
// leaves and the names are passed on.

// fetchMarkup asks Chromium for what an element's HTML and CSS say about it.
// Asked of a window, this call also makes Chromium start to build its tree.
func (n *node) fetchMarkup(ctx context.Context) error {
	e := &n.element
	var attributes map[string]string
	err := n.send(ctx, accessible+".GetAttributes").storeIfAny(&attributes)
	display := attributes["display"]
	e.info.Block = display != "" && display != "contents" && !strings.Contains(display, "inline")
	from := attributes["name-from"]
	e.info.OwnLabel = e.name != "" && (from == "attribute" || from == "contents" && e.childCount == 0)
	if e.role == group && slices.Contains(strings.Fields(attributes["xml-roles"]), "main") {
		e.subrole = mainLandmark
	}
	return err
}

// textIsChildren reports an element whose own text would only repeat theirs.
func (n *node) textIsChildren() bool { return n.toolkit.chromium && n.element.childCount > 0 }
