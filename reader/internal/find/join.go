package find

import (
	"slices"

	"github.com/sendproof/sendproof/reader/internal/who"
)

// MayJoin reports whether a row that is in no chat yet could be joined to one of a
// conversation's, by what it says so far.
func (v View) MayJoin(row int64, c *who.Conversation) bool {
	clues := v.Clues(row)
	if isPerson := len(c.Handles) > 0; isPerson {
		return !who.IsTiedToAGroup(clues) && (clues.Handle == 0 || slices.Contains(c.Handles, clues.Handle))
	}
	groups := v.Conversation(who.Target{To: who.Stored(clues.Address), Stored: true}).Groups
	return clues.Handle == 0 || !clues.FromMe && slices.ContainsFunc(groups, func(group who.Chat) bool { return c.Has(group.ID) })
}
