package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func TestListingChats(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(refused("approval_denied"), listChatsName, nil, deny)
	c.expect(refused("invalid_tool_input"), listChatsName, object{"limit": 201})

	guids := func(got seen) (guids []string) {
		var list chatList
		must(t, json.Unmarshal(got.JSON, &list))
		for _, chat := range list.Chats {
			guids = append(guids, chat.GUID)
		}
		return guids
	}
	equal(t, "the chats", []string{bookClub, "iMessage;-;" + alice}, guids(c.call(listChatsName, nil, forChat)))
	equal(t, "one chat, under the grant", []string{bookClub}, guids(c.call(listChatsName, object{"limit": 1})))
	equal(t, "by name", []string{bookClub}, guids(c.call(listChatsName, object{"name": "BOOK", "members": nil})))
	equal(t, "by a member", []string{bookClub}, guids(c.call(listChatsName, object{"members": []string{"(415) 555-0102"}})))
	equal(t, "none", `{"chats":[]}`, string(c.call(listChatsName, object{"name": "chess"}).JSON))
	c.expect(refused(invalid), listChatsName, object{"members": []string{"Alice"}})
	c.expect(refused("approval_denied"), readHistoryName, object{"group": bookClub}, deny)
}

func TestEveryListedChatCanBeRead(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.addChat(messagestest.Chat{Handles: []string{"ParcelCo"}, Service: "SMS"}, messagestest.Row{From: "ParcelCo", Text: "Out for delivery"})
	var list chatList
	must(t, json.Unmarshal(c.call(listChatsName, nil, once).JSON, &list))
	equal(t, "chats", 3, len(list.Chats))
	for _, chat := range list.Chats {
		got := c.call(readHistoryName, object{"chat": chat.GUID}, once)
		equal(t, chat.GUID+": messages", 1, len(got.texts(t)))
		equal(t, chat.GUID+": given as a group", got.texts(t), c.call(readHistoryName, object{"group": chat.GUID}, once).texts(t))
		equal(t, chat.GUID+": the card says with whom", true, strings.Contains(got.Cards[0].Text, ": "+chat.Participants[0]))
	}
}

func TestAConversationShowsRepliesAndReactions(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(delivered, sendName, to(answering), once)
	var page reader.Page
	must(t, json.Unmarshal(c.call(readHistoryName, object{"to": answering}, once).JSON, &page))
	equal(t, "reactions", []reader.Reaction{{Kind: "like", Sender: answering}}, page.Messages[0].Reactions)
	equal(t, "the reply's thread", page.Messages[0].GUID, page.Messages[1].ReplyTo)
}

// texts returns those of the messages in a result.
func (s seen) texts(t *testing.T) (texts []string) {
	t.Helper()
	var found foundMessages
	must(t, json.Unmarshal(s.JSON, &found))
	if s.Verdict.IsError {
		t.Error(s.Text)
	}
	for _, m := range found.Messages {
		texts = append(texts, m.Text)
	}
	return texts
}

func TestReadingAConversation(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(delivered, sendName, to(alice), once)
	read := func(args object, answers ...answer) (texts []string, older reader.Cursor) {
		got := c.call(readHistoryName, args, answers...)
		var page reader.Page
		must(t, json.Unmarshal(got.JSON, &page))
		return got.texts(t), page.Older
	}
	texts, older := read(object{"to": alice, "limit": 1}, forChat)
	equal(t, "the latest page", []string{words}, texts)
	texts, _ = read(object{"to": alice, "before": older})
	equal(t, "the page before", []string{"Are we still on for lunch?"}, texts)
	texts, _ = read(object{"group": bookClub}, once)
	equal(t, "the group", []string{"Who has read chapter three?"}, texts)
}

func TestReadsThatShowNothing(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.addChat(messagestest.Chat{Handles: []string{"+494155550101"}})
	for _, tc := range []struct {
		name    string
		args    object
		answers []answer
		code    string
	}{
		{"denied", object{"group": bookClub}, []answer{deny}, "approval_denied"},
		{"a denial hides that there is no such person", object{"to": silent}, []answer{deny}, "approval_denied"},
		{"and that there is no such group", object{"group": "iMessage;+;chat9"}, []answer{deny}, "approval_denied"},
		{"no such person", object{"to": silent}, []answer{once}, "no_chat"},
		{"a person does not stand for their group", object{"to": offline}, []answer{once}, "no_chat"},
		{"a number that matches two", object{"to": "4155550101"}, []answer{once}, "ambiguous_recipient"},
		{"a made-up cursor", object{"to": alice, "before": "?"}, []answer{once}, "invalid_tool_input"},
		{"nobody", object{}, nil, "invalid_tool_input"},
		{"a name", object{"to": "Alice"}, nil, "invalid_tool_input"},
		{"a person and a group", object{"to": alice, "group": bookClub}, nil, "invalid_tool_input"},
		{"a person and a chat", object{"to": alice, "chat": bookClub}, nil, "invalid_tool_input"},
		{"no chat's guid is that long", object{"chat": strings.Repeat("x", 2000)}, nil, "invalid_tool_input"},
		{"a negative limit", object{"to": alice, "limit": -1}, nil, "invalid_tool_input"},
	} {
		got := c.expect(refused(tc.code), readHistoryName, tc.args, tc.answers...)
		if leak := private.FindString(got.Text); leak != "" {
			t.Errorf("%s: the refusal holds %q", tc.name, leak)
		}
	}
}
