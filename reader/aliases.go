package reader

import (
	"context"
	"slices"

	"github.com/sendproof/sendproof/confirm"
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
	aliases, err := read(ctx, r.checks, func(s *session) (aliases []string, err error) {
		c, err := s.conversation(ctx, t)
		if err != nil {
			return nil, err
		}
		if t.group == "" {
			return s.linkedAddresses(ctx, c)
		}
		for _, chat := range c.chats {
			if chat.guid != t.group {
				aliases = append(aliases, chat.guid)
			}
		}
		return aliases, nil
	})
	slices.Sort(aliases)
	return slices.Compact(aliases), err
}

// linkedAddresses returns the other addresses that share a person_centric_id
// with one of the conversation's handles.
func (s *session) linkedAddresses(ctx context.Context, c *conversation) (linked []string, err error) {
	var own []address
	for _, id := range c.handles {
		stored, err := value[string](ctx, s, `SELECT id FROM handle WHERE ROWID = ?`, id)
		if err != nil {
			return nil, err
		}
		own = append(own, storedAddress(stored))
	}
	for _, id := range c.handles {
		// No index has this column, so the outer test spares most sends the scan.
		ids, err := column[string](ctx, s, `
			WITH person AS (SELECT {handle.person_centric_id} AS id FROM handle WHERE ROWID = ?)
			SELECT handle.id FROM person CROSS JOIN handle
			WHERE person.id != '' AND +{handle.person_centric_id} = person.id`, id)
		if err != nil {
			return nil, err
		}
		for _, stored := range ids {
			if other := storedAddress(stored); other.name == "" && !slices.Contains(own, other) {
				linked = append(linked, other.handle.Address())
			}
		}
	}
	return linked, nil
}
