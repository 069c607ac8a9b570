package find

import (
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// Conversation returns the conversation of a target. The caller must not change it.
func (v View) Conversation(t who.Target) *who.Conversation {
	c := v.memo().conversations[t]
	switch {
	case c != nil:
		return c
	case t.Group != "":
		c = who.Of(v.GroupChats(t.Group)...)
	case t.Chat != "":
		c = v.conversationAround(t.Chat)
	default:
		c = who.Person(t, v.memberships(t.To))
	}
	v.memo().conversations[t] = c
	return c
}

// Sender is like [who.Sender].
func (v View) Sender(a who.Address) (handles []int64, choices []string) {
	return who.Sender(a, v.memberships(a))
}

// conversationAround returns the conversation that the chat with a GUID is part of.
func (v View) conversationAround(guid string) *who.Conversation {
	chat, ok := v.Chat(guid)
	switch {
	case !ok:
		return who.Of(v.GroupChats(guid)...)
	case !chat.Direct:
		return who.Of(v.GroupChats(chat.GUID)...)
	}
	c := v.Conversation(who.Target{To: who.Stored(v.Participants(chat)[0]), Stored: true, Account: handle.AccountCode(chat.Login)})
	if !c.Has(chat.ID) { // it has no address, or those of two people
		return who.Of(chat)
	}
	return c
}

// An addressIndex finds the handles and direct chats that might match an address,
// which SQL cannot do. It gives only row ids, so that all else is read fresh.
type addressIndex struct {
	stamp          store.Stamp
	handles, chats map[string][]int64 // by [who.Address.Key]
	owner          who.Owner          // by the chats' logins
}

// addresses returns the index, which it builds again if the history calls for that.
func (v View) addresses() addressIndex {
	if !v.Failed() && !v.memo().addressesFresh && !v.Holds(v.lane.addresses.stamp) {
		handles, chats, stamp := v.Addresses()
		if ix := (addressIndex{stamp, byKey(handles), byKey(chats), who.Owner{}.With(v.Logins()...)}); !v.Failed() {
			v.lane.addresses = ix
		}
	}
	if v.Failed() {
		return addressIndex{}
	}
	v.memo().addressesFresh = true
	return v.lane.addresses
}

// memberships returns those of the stored addresses that might match one.
func (v View) memberships(to who.Address) []chatdb.Membership {
	ix := v.addresses()
	return v.Memberships(ix.handles[to.Key()], ix.chats[to.Key()])
}

func byKey(addresses []store.Address) map[string][]int64 {
	ids := map[string][]int64{}
	for _, a := range addresses {
		key := who.Stored(a.Value).Key()
		ids[key] = append(ids[key], a.ID)
	}
	return ids
}
