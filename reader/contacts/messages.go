package contacts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts/internal/people"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/link"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// messages answers a Book's questions about the Messages history. With no reader,
// or no file, the history is empty.
type messages struct{ reader *reader.Reader }

func (m messages) read(ctx context.Context, f func(find.View)) error {
	if m.reader == nil {
		return nil
	}
	if err := link.To(m.reader)(ctx, f); err != nil && !errors.Is(err, reader.ErrNoStore) {
		return fmt.Errorf("contacts: %w", err)
	}
	return nil
}

// callingCode returns the owner's, or 0 if the history does not tell it.
func (m messages) callingCode(ctx context.Context) (code handle.CallingCode) {
	if m.read(ctx, func(v find.View) { code = v.CallingCode() }) != nil {
		return 0 // the owner's card may tell, and a send to a name fails at its next read
	}
	return code
}

// lastWorked returns the date of the newest evidence that each address works.
func (m messages) lastWorked(ctx context.Context, addresses []people.Address, owner handle.CallingCode) (map[handle.Handle]time.Time, error) {
	worked := map[handle.Handle]time.Time{}
	err := m.read(ctx, func(v find.View) {
		for _, a := range addresses {
			c := v.Conversation(who.Target{To: who.Address{Handle: a.Handle}, Account: a.Code(owner)})
			if len(c.Chats) > 0 && c.Choices == nil {
				worked[a.Handle] = v.LastWorked(c)
			}
		}
	})
	return worked, err
}

// group returns the most recently active chat of a group.
func (m messages) group(ctx context.Context, guid string) (reader.Chat, error) {
	if m.reader == nil {
		return reader.Chat{}, reader.ErrNoChat
	}
	return m.reader.Resolve(ctx, reader.Target{Group: guid})
}

// groupsCalled returns the groups that have a name now, and are not junk.
func (m messages) groupsCalled(ctx context.Context, name string) (groups []reader.Chat, _ error) {
	key := people.Key(name)
	var guids []string
	err := m.read(ctx, func(v find.View) {
		for _, chat := range v.NamedGroups() {
			if key != "" && people.Key(chat.Name) == key {
				guids = append(guids, chat.GUID)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, guid := range guids {
		group, err := m.group(ctx, guid)
		switch {
		case errors.Is(err, reader.ErrNoChat): // deleted just now
		case err != nil:
			return nil, fmt.Errorf("contacts: %w", err)
		case people.Key(group.Name) != key, group.Junk:
		case !slices.ContainsFunc(groups, func(other reader.Chat) bool { return other.GUID == group.GUID }):
			groups = append(groups, group)
		}
	}
	return groups, nil
}
