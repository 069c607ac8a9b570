package find

import (
	"slices"

	"github.com/sendproof/sendproof/reader/internal/who"
)

// MayJoin reports whether a row that is in no chat yet could be joined to one of a
// conversation's, by the handle that it has so far.
func (v View) MayJoin(row int64, c *who.Conversation) bool {
	clues := v.Clues(row)
	if clues.Handle == 0 || slices.Contains(c.Handles, clues.Handle) {
		return true
	}
	groups := v.Conversation(who.Target{To: who.Stored(clues.Address), Stored: true}).Groups
	return !clues.FromMe && slices.ContainsFunc(groups, func(group who.Chat) bool { return c.Has(group.ID) })
}
