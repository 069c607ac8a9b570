// Package who holds the rules for who is who: which chats are one conversation,
// and where a row belongs that is joined to no chat. It reads nothing itself.
package who

import (
	"slices"
	"strings"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// A Target names a conversation. It has one of To, Group and Chat.
type Target struct {
	To          Address
	Group, Chat string // a GUID

	// Stored is set if To comes from the history, where it may have been used on
	// an Account. There is then nobody to ask who is meant.
	Stored  bool
	Account handle.CallingCode
}

// A Conversation is all that is said with one person, on every service and
// under every spelling, or in one group, under all its ids.
type Conversation struct {
	Chats []Chat // none if the history does not know it

	// These are for a person.
	Handles []int64  // the rows of the handle table that are this person
	Groups  []Chat   // the chats that the person shares with others
	Choices []string // if the address could be different people, who are then all in Chats
}

// A Chat is one chat of a conversation.
type Chat struct {
	chatdb.Chat
	with spelling // by which a person was found in it
}

// Of returns the conversation that has just these chats.
func Of(chats ...chatdb.Chat) *Conversation {
	c := new(Conversation)
	for _, chat := range chats {
		c.Chats = append(c.Chats, Chat{Chat: chat})
	}
	return c
}

// Has reports whether the chat with this id is one of the conversation's.
func (c *Conversation) Has(chat int64) bool { return hasChat(c.Chats, chat) }

// IsIn reports whether a person takes part in a chat: their own, or a group.
func (c *Conversation) IsIn(chat int64) bool { return c.Has(chat) || hasChat(c.Groups, chat) }

func hasChat(chats []Chat, id int64) bool {
	return slices.ContainsFunc(chats, func(chat Chat) bool { return chat.ID == id })
}

// ChatIDs returns the ids of the conversation's chats.
func (c *Conversation) ChatIDs() []int64 {
	ids := make([]int64, len(c.Chats))
	for i, chat := range c.Chats {
		ids[i] = chat.ID
	}
	return ids
}

// IsFor reports whether the chat's GUID names this service, or all of them.
func (c Chat) IsFor(service string) bool {
	named, _, _ := strings.Cut(c.GUID, ";")
	return named == service || named == chatdb.AnyService
}

// IsSurelyWith reports whether a send to a chat that matches an address can go
// neither to the same digits in another country, nor to another of the person's
// addresses. Messages sends to the one in the chat's GUID.
func (c Chat) IsSurelyWith(to Address) bool {
	named, account := c.with.Address, handle.AccountCode(c.Login)
	if _, id, ok := strings.Cut(c.GUID, ";-;"); ok && c.Direct {
		if named = Stored(id); !to.Matches(named, account) {
			return false
		}
	}
	return account != 0 || !slices.ContainsFunc([]Address{to, c.with.Address, named}, Address.isNational)
}

// With returns a person's conversation together with that of another of their addresses.
func (c *Conversation) With(other *Conversation) *Conversation {
	return &Conversation{
		Chats:   slices.Concat(c.Chats, other.Chats),
		Handles: slices.Concat(c.Handles, other.Handles),
		Groups:  slices.Concat(c.Groups, other.Groups),
	}
}
