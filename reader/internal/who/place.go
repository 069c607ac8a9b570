package who

import (
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// A Place is where a row belongs: in some chats, or else with the person of a
// handle, or else nowhere.
type Place struct {
	Chats []chatdb.Chat // the best fit first

	Handle  int64
	Person  *Conversation // of that handle, by its stored address
	Service string        // of the row, which picks one of the person's chats
}

// PlaceLoose places a row that is joined to no chat. It is given the chats that
// the row's ck_chat_id names, and the conversation of the row's handle. The first
// rule that applies holds:
//
//  1. The row belongs to the chats that it names.
//  2. If anything ties it to a group, it belongs nowhere.
//  3. An outgoing row belongs to its handle once it is marked sent or failed.
//     Messages joins a row before that, so the join is not just late.
//  4. An incoming row belongs to its handle if that sender is in no group.
func PlaceLoose(row chatdb.Clues, named []chatdb.Chat, person *Conversation) Place {
	switch {
	case len(named) > 0:
		return Place{Chats: named}
	case IsTiedToAGroup(row), row.Handle == 0:
		return Place{}
	case row.FromMe && row.Finished, !row.FromMe && len(person.Groups) == 0:
		return Place{Handle: row.Handle, Person: person, Service: row.Service}
	}
	return Place{}
}

// IsTiedToAGroup reports whether a row that is joined to no chat names a group.
func IsTiedToAGroup(row chatdb.Clues) bool {
	return row.InRoom || row.CloudChat != "" && !strings.Contains(row.CloudChat, ";-;")
}

// ChatIn returns the one chat in which a conversation shows a row with this
// place, and whether the conversation holds the row. A person without a chat can
// hold a row, and shows it in none. A nil conversation holds every row.
func (p Place) ChatIn(c *Conversation) (_ chatdb.Chat, held bool) {
	for _, chat := range p.Chats {
		if c == nil || c.Has(chat.ID) {
			return chat, true
		}
	}
	switch {
	case c == nil && p.Person != nil:
		return p.Person.chatFor(p.Service), true
	case c != nil && slices.Contains(c.Handles, p.Handle):
		return c.chatFor(p.Service), true
	}
	return chatdb.Chat{}, c == nil
}

// chatFor returns a person's chat for a service, or else their first, if any.
func (c *Conversation) chatFor(service string) chatdb.Chat {
	if len(c.Chats) == 0 {
		return chatdb.Chat{}
	}
	return c.Chats[max(0, slices.IndexFunc(c.Chats, func(chat Chat) bool { return chat.IsFor(service) }))].Chat
}

// MayHold is a quick test of a row that is joined to no chat. If it fails, the
// conversation does not hold the row.
func (c *Conversation) MayHold(row chatdb.Clues) bool {
	return slices.Contains(c.Handles, row.Handle) || row.CloudChat != "" && slices.ContainsFunc(c.Chats, func(chat Chat) bool {
		return strings.HasSuffix(row.CloudChat, chat.Identifier) || !chat.Direct && !strings.Contains(row.CloudChat, ";")
	})
}
