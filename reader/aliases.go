package reader

import (
	"context"
	"slices"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// Aliases returns the other names of m's recipient, so that an outbox can tell
// a repeat. For a person they are the addresses that Messages has linked to
// theirs, such as an email address for a phone number. For a group they are the
// GUIDs of its other chats.
//
// A number that could be two people has the aliases of both.
func (r *Reader) Aliases(ctx context.Context, m confirm.Message) ([]string, error) {
	t, err := Target{To: m.To, Group: m.Group}.parse()
	if err != nil {
		return nil, err
	}
	return read(ctx, r, r.checks, func(v find.View) ([]string, error) {
		c := v.Conversation(t)
		aliases := linkedAddresses(v, c)
		for _, chat := range c.Chats {
			if t.Group != "" && chat.GUID != t.Group {
				aliases = append(aliases, chat.GUID)
			}
		}
		slices.Sort(aliases)
		return slices.Compact(aliases), nil
	})
}

// linkedAddresses returns the other addresses that Messages has linked to a person's.
func linkedAddresses(v find.View, c *who.Conversation) (linked []string) {
	var own []string
	for _, id := range c.Handles {
		for _, stored := range v.Linked(id) {
			address := who.Stored(stored.Value).Handle.Address() // empty for a sender's name
			if linked = append(linked, address); address == "" || slices.Contains(c.Handles, stored.ID) {
				own = append(own, address)
			}
		}
	}
	return slices.DeleteFunc(linked, func(address string) bool { return slices.Contains(own, address) })
}
