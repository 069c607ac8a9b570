package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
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
	c.expect(refused("unknown_name"), listChatsName, object{"members": []string{"Alice"}})
	c.expect(delivered, sendName, to(alice), once)
	equal(t, "the unanswered", []string{bookClub}, guids(c.call(listChatsName, object{"unanswered": true})))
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
	var found page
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
		{"an unknown name", object{"to": "Alice"}, nil, "unknown_name"},
		{"two people's name", object{"to": "Alex"}, nil, "ambiguous_recipient"},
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

func TestReadingByName(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	const family = "iMessage;+;chat2"
	c.expect(delivered, sendName, to("Mom"), once)
	c.addChat(messagestest.Chat{Handles: []string{alice, answering}, Group: family, Name: "Family"},
		messagestest.Row{From: answering, Text: "Dinner?"}, messagestest.Row{From: alice, Text: "Sure"})

	got := c.call(readHistoryName, object{"to": "Mom"}, forChat)
	got.has(t, `"names":{"`+answering+`":"Mom"}`, `"sender_name":"Mom"}]`, `"status":"delivered"`)
	equal(t, "her card", true, strings.Contains(got.Cards[0].Text, "Name: Mom\nWith: "+answering))
	equal(t, "her chat, under the same grant", got.texts(t), c.call(readHistoryName, object{"chat": "iMessage;-;" + answering}).texts(t))

	got = c.call(readHistoryName, object{"to": "family"}, once)
	equal(t, "the group", []string{"Dinner?", "Sure"}, got.texts(t))
	equal(t, "its card", true, strings.Contains(got.Cards[0].Text, "Mom ("+answering+")"))
	c.call(listChatsName, object{"members": []string{"Mom", alice}}, once).has(t, family)

	got = c.call(searchMessagesName, object{"from": "Mom"}, once) // her own grant does not reach into groups
	equal(t, "what she wrote", []string{"See you there!", "Dinner?"}, got.texts(t))
	equal(t, "the search's card", true, strings.Contains(got.Cards[0].Text, "From: Mom ("+answering+")"))
	c.expect(refused(invalid), searchMessagesName, object{"from": "Family"})
}

func TestOneGrantCoversAContactWithoutACallingCode(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	must(t, messagestest.WriteContacts(c.file("Library"), messagestest.Card{First: "Sam", Mobile: "(415) 555-0101"}))
	sent := c.expect(delivered, sendName, to("Sam"), once)
	byName := c.call(readHistoryName, object{"to": "Sam"}, forChat).texts(t)
	equal(t, "by the chat", byName, c.call(readHistoryName, object{"chat": "iMessage;-;" + alice}).texts(t))
	c.waitForReply(object{"id": sent.ID})
}

func TestFindingAContact(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	denied := c.expect(refused("approval_denied"), findContactName, object{"name": "Alex"}, deny)
	equal(t, "what a denial shows", "", private.FindString(denied.Text))
	c.expect(refused(invalid), findContactName, object{"name": " "})

	c.call(findContactName, object{"name": "Alex"}, forChat).
		has(t, `"choices":[{"name":"Alex Kim","to":"+14155550111"},{"name":"Alex Rivera","to":"+14155550112"}]`)
	c.call(findContactName, object{"name": "riv"}).
		has(t, `"choices":[]`, `"people":[{"name":"Alex Rivera","addresses":[{"address":"+14155550112","label":"mobile"}]}]`)
	c.call(findContactName, object{"name": "Book club"}).has(t, bookClub)
	c.call(findContactName, object{"name": "Zed"}).has(t, "Nobody has such a name")
}

func TestReadingAnAttachment(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	cover, err := os.ReadFile(c.file("Attachments/cover.png"))
	must(t, err)
	elsewhere := t.TempDir()
	must(t, os.WriteFile(filepath.Join(elsewhere, "cover.png"), cover, 0o600))
	must(t, os.WriteFile(c.file("Attachments/notes.png"), []byte("no picture"), 0o600))
	c.addChat(messagestest.Chat{Group: bookClub},
		messagestest.Row{From: alice, Files: []string{"notes.png", "in-icloud.png"}, Folder: c.file("Attachments")},
		messagestest.Row{From: alice, Files: []string{"cover.png"}, Folder: elsewhere})
	guids := c.column("chat.db", "SELECT guid FROM message WHERE cache_has_attachments ORDER BY ROWID")

	denied := c.expect(refused("approval_denied"), attachmentName, object{"message": guids[0]}, deny)
	equal(t, "the card names the group and the file", true, regexp.MustCompile(`(?s)Book club.*File: cover.png`).MatchString(denied.Cards[0].Text))
	c.call(readHistoryName, object{"to": "Book club"}, forChat)
	got := c.expect(verdict{}, attachmentName, object{"message": guids[0]})
	equal(t, "the type", "image/png", got.Image.MIMEType)
	equal(t, "the picture", cover, got.Image.Data)

	c.expect(refused("no_picture"), attachmentName, object{"message": guids[1]})
	c.expect(refused("failed"), attachmentName, object{"message": guids[1], "index": 1}).has(t, "only in iCloud")
	c.expect(refused("failed"), attachmentName, object{"message": guids[2]}).has(t, "Messages' own folder")
	c.expect(refused(invalid), attachmentName, object{"message": guids[0], "index": 1})
	c.expect(refused("unknown_message"), attachmentName, object{"message": c.file("Attachments/cover.png")})
}

func TestAConversationIsNamedAsForASend(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	for _, args := range []object{{"to": "iMessage;-;" + alice}, {"chat": alice}} {
		c.call(readHistoryName, args, once).has(t, "still on for lunch")
	}
}
