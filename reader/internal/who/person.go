package who

import (
	"cmp"
	"slices"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// A spelling is a stored address, on the account of one chat that it is in.
type spelling struct {
	Address
	account handle.CallingCode
	handle  int64 // its row, or 0 for a chat's own identifier
}

func spellingOf(m chatdb.Membership) spelling {
	return spelling{Stored(m.Address), handle.AccountCode(m.Chat.Login), m.Handle}
}

// Person gathers the conversation of t.To, from the memberships of at least the
// stored addresses that match it.
func Person(t Target, memberships []chatdb.Membership) *Conversation {
	c := new(Conversation)
	var matching []spelling
	for _, m := range memberships {
		s := spellingOf(m)
		if !t.To.Matches(s.Address, s.account) {
			continue
		}
		if s.handle != 0 {
			matching = append(matching, s)
		}
		switch {
		case m.Chat.ID == 0:
		case !m.Chat.Direct || !areAll(t.To, m.Members, s.account):
			c.Groups = append(c.Groups, Chat{m.Chat, s})
		case !c.Has(m.Chat.ID) && (t.Account == 0 || t.To.Matches(s.Address, t.Account)):
			c.Chats = append(c.Chats, Chat{m.Chat, s})
		}
	}
	slices.SortFunc(c.Chats, func(a, b Chat) int { return cmp.Compare(a.ID, b.ID) })
	if c.Choices = choicesAmong(t.To, spellingsIn(c.Chats)); c.Choices != nil && t.Stored {
		c.Choices, c.Chats = nil, slices.DeleteFunc(c.Chats, func(chat Chat) bool { return chat.with.Address != t.To })
	}
	c.Handles = ownHandles(t.To, matching, spellingsIn(c.Chats))
	return c
}

// Sender returns the handles under which an address writes, in any chat or in none.
// If it could be different people, it returns the choices too.
func Sender(from Address, memberships []chatdb.Membership) (handles []int64, choices []string) {
	var matching []spelling
	for _, m := range memberships {
		if s := spellingOf(m); s.handle != 0 && from.Matches(s.Address, s.account) {
			matching, handles = append(matching, s), append(handles, s.handle)
		}
	}
	slices.Sort(handles)
	return slices.Compact(handles), choicesAmong(from, matching)
}

// ChoicesWithGroups is like Choices for the person as a member of any chat.
func (c *Conversation) ChoicesWithGroups(to Address) []string {
	return choicesAmong(to, spellingsIn(slices.Concat(c.Chats, c.Groups)))
}

func spellingsIn(chats []Chat) (all []spelling) {
	for _, chat := range chats {
		all = append(all, chat.with)
	}
	return all
}

// areAll reports whether a chat's members are spellings of one address that matches to.
func areAll(to Address, members []string, account handle.CallingCode) bool {
	var all []spelling
	for _, member := range members {
		s := spelling{Address: Stored(member), account: account}
		if !to.Matches(s.Address, account) {
			return false
		}
		all = append(all, s)
	}
	return choicesAmong(to, all) == nil
}

// choicesAmong returns one spelling of each different address that to matches,
// or nil if they are all one address.
func choicesAmong(to Address, spellings []spelling) (choices []string) {
	var stored []handle.Stored
	for _, s := range spellings {
		stored = append(stored, handle.Stored{Handle: s.Handle, Account: s.account})
	}
	people := handle.Pick(to.Handle, stored)
	if len(people) < 2 {
		return nil
	}
	for _, person := range people {
		// The longest spelling is the one with the country code, if any has it.
		longest := slices.MaxFunc(person, func(a, b int) int {
			return len(stored[a].Handle.Address()) - len(stored[b].Handle.Address())
		})
		choices = append(choices, stored[longest].Handle.Address())
	}
	slices.Sort(choices)
	return choices
}

// ownHandles returns those of the matching handles that are the person of some
// chats. A national number can match handles in two countries, and then only the
// chats' own spellings are safe.
func ownHandles(to Address, matching, inChats []spelling) (ids []int64) {
	matching = slices.DeleteFunc(matching, func(s spelling) bool {
		return len(inChats) > 0 && !slices.ContainsFunc(inChats, func(own spelling) bool { return own.Matches(s.Address, own.account) })
	})
	onePerson := choicesAmong(to, matching) == nil
	for _, s := range matching {
		if onePerson || slices.ContainsFunc(inChats, func(own spelling) bool { return own.Address == s.Address }) {
			ids = append(ids, s.handle)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
