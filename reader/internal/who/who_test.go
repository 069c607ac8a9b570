package who_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/who"
)

const (
	sam, abroad, national = "+12025550101", "+912025550101", "2025550101"
	usLogin               = "P:+14155550100"
)

// direct, group and alone make the membership of the handle with an id. Its chat
// has the same id.
func direct(id int64, service, address string, others ...string) chatdb.Membership {
	chat := chatdb.Chat{ID: id, GUID: service + ";-;" + address, Identifier: address, Direct: true}
	return chatdb.Membership{Handle: id, Address: address, Chat: chat, Members: append(others, address)}
}

func group(id int64, address string) chatdb.Membership {
	return chatdb.Membership{Handle: id, Address: address, Chat: chatdb.Chat{ID: id, GUID: "any;+;chat1", Identifier: "chat1"}}
}

func alone(id int64, address string) chatdb.Membership {
	return chatdb.Membership{Handle: id, Address: address}
}

func onUS(m chatdb.Membership) chatdb.Membership { m.Chat.Login = usLogin; return m }

func typed(address string) who.Target { return who.Target{To: who.Stored(address)} }

func person(address string, memberships ...chatdb.Membership) *who.Conversation {
	return who.Person(typed(address), memberships)
}

func TestPerson(t *testing.T) {
	type all = []chatdb.Membership
	noHandle := direct(1, "SMS", sam)
	noHandle.Handle, noHandle.Members = 0, nil
	for _, c := range []struct {
		name        string
		target      who.Target
		memberships all
		want        string // chats, handles, number of groups, choices
	}{
		{"a stranger", typed(sam), nil, "[] [] 0 []"},
		{"every service and spelling", typed(national), all{direct(2, "SMS", sam+"(smsft)"), direct(1, "iMessage", sam)}, "[1 2] [1 2] 0 []"},
		{"somebody else", typed(sam), all{direct(1, "SMS", abroad)}, "[] [] 0 []"},
		{"a group is kept apart", typed(sam), all{group(1, sam)}, "[] [1] 1 []"},
		{"so is a direct chat with a second person", typed(sam), all{direct(1, "SMS", sam, "ann@example.com")}, "[] [1] 1 []"},
		{"but not one with a second spelling", typed(sam), all{onUS(direct(1, "SMS", sam, national))}, "[1] [1] 0 []"},
		{"a chat without a handle", typed(sam), all{noHandle}, "[1] [] 0 []"},
		{"a sender's name", typed("ParcelCo"), all{direct(1, "SMS", "PARCELCO(smsfp)"), direct(2, "SMS", "Bank")}, "[1] [1] 0 []"},
		{"one number in two countries", typed(national), all{direct(1, "SMS", sam), direct(2, "SMS", abroad)}, "[1 2] [1 2] 0 [" + sam + " " + abroad + "]"},
		{"the account tells them apart", typed(national), all{onUS(direct(1, "SMS", sam)), onUS(direct(2, "SMS", abroad))}, "[1] [1] 0 []"},
		{"a handle abroad is not the chat's person", typed(national), all{direct(1, "SMS", sam), alone(2, abroad)}, "[1] [1] 0 []"},
		{"two people without a chat are nobody", typed(national), all{alone(1, sam), alone(2, abroad)}, "[] [] 0 []"},
		{"a stored number that could be two people is only itself", who.Target{To: who.Stored(national), Stored: true},
			all{direct(1, "SMS", sam), direct(2, "SMS", abroad), direct(3, "SMS", national)}, "[3] [3] 0 []"},
		{"a stored number is in its account's country", who.Target{To: who.Stored(national), Stored: true, Account: 1},
			all{direct(1, "SMS", sam), direct(2, "SMS", abroad)}, "[1] [1] 0 []"},
	} {
		p := who.Person(c.target, c.memberships)
		if got := fmt.Sprint(p.ChatIDs(), p.Handles, len(p.Groups), p.Choices); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestPlaceLoose(t *testing.T) {
	var (
		inNoGroup = person(sam, direct(1, "iMessage", sam), direct(2, "SMS", sam))
		inAGroup  = person(sam, direct(1, "iMessage", sam), group(3, sam))
		chatless  = person(sam, alone(1, sam))
		team      = who.Of(group(3, sam).Chat)
	)
	for _, c := range []struct {
		name   string
		row    chatdb.Clues
		named  *who.Conversation // whose first chat the row names
		person *who.Conversation
		want   string // the chat in which the person, the team and all conversations hold it
	}{
		{"incoming", chatdb.Clues{Handle: 1, Service: "SMS"}, nil, inNoGroup, "2 - 2"},
		{"by a service that has no chat", chatdb.Clues{Handle: 1, Service: "RCS"}, nil, inNoGroup, "1 - 1"},
		{"from someone without a chat", chatdb.Clues{Handle: 1}, nil, chatless, "0 - 0"},
		{"from someone in a group", chatdb.Clues{Handle: 1}, nil, inAGroup, "- - 0"},
		{"naming their chat", chatdb.Clues{Handle: 1, CloudChat: "any;-;" + sam}, inAGroup, inAGroup, "1 - 1"},
		{"naming the group", chatdb.Clues{Handle: 1, CloudChat: "lookup"}, team, inAGroup, "- 3 3"},
		{"naming an unknown group", chatdb.Clues{Handle: 1, CloudChat: "lookup"}, nil, inNoGroup, "- - 0"},
		{"naming an unknown direct chat", chatdb.Clues{Handle: 1, CloudChat: "any;-;x"}, nil, inNoGroup, "1 - 1"},
		{"in a room", chatdb.Clues{Handle: 1, InRoom: true}, nil, inNoGroup, "- - 0"},
		{"without a handle", chatdb.Clues{}, nil, inNoGroup, "- - 0"},
		{"sent", chatdb.Clues{Handle: 1, FromMe: true, Finished: true}, nil, inAGroup, "1 - 1"},
		{"not sent yet", chatdb.Clues{Handle: 1, FromMe: true}, nil, inNoGroup, "- - 0"},
	} {
		var named []chatdb.Chat
		if c.named != nil {
			named = append(named, c.named.Chats[0].Chat)
		}
		var got []string
		for _, in := range []*who.Conversation{c.person, team, nil} {
			chat, held := who.PlaceLoose(c.row, named, c.person).ChatIn(in)
			if got = append(got, fmt.Sprint(chat.ID)); !held {
				got[len(got)-1] = "-"
			} else if in != nil && !in.MayHold(c.row) {
				t.Errorf("%s: MayHold rules out a row that is held", c.name)
			}
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWhoTheOwnerIs(t *testing.T) {
	for _, c := range []struct {
		name              string
		chat              chatdb.Chat
		account, callerID string
		want              bool // that sam is the owner
	}{
		{"by the chat's login", chatdb.Chat{Login: "p:" + sam}, "", "", true},
		{"by the row's account", chatdb.Chat{Login: "E:"}, "P:" + sam, "", true},
		{"by the row's caller id", chatdb.Chat{Login: "E:me@example.com"}, "", sam, true},
		{"by the last addressed handle", chatdb.Chat{Login: "E:me@example.com", LastAddressed: sam}, "", "", true},
		{"not against the caller id", chatdb.Chat{LastAddressed: sam}, "", "me@example.com", false},
		{"nor against a number as the login", chatdb.Chat{Login: usLogin, LastAddressed: sam}, "", "", false},
		{"never in a group", chatdb.Chat{ID: 1, Login: "P:" + sam}, "", "", false},
		{"by nothing", chatdb.Chat{Login: "E:"}, "", "", false},
	} {
		if got := (who.Owner{}).WithThoseOf(c.chat, c.account, c.callerID).IsAloneWith(c.chat, sam); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestIsSurelyWith(t *testing.T) {
	renamed := direct(1, "iMessage", sam)
	renamed.Chat.GUID = "iMessage;-;sam@example.com"
	for _, c := range []struct {
		name, to string
		chat     chatdb.Membership
		want     bool
	}{
		{"both with their country", sam, direct(1, "SMS", sam), true},
		{"typed without it", national, direct(1, "SMS", sam), false},
		{"stored without it", sam, direct(1, "SMS", national), false},
		{"the account tells it", national, onUS(direct(1, "SMS", national)), true},
		{"a chat that is named for another address", sam, renamed, false},
	} {
		if got := person(c.to, c.chat).Chats[0].IsSurelyWith(who.Stored(c.to)); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
