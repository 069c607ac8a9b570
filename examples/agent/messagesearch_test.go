package main

import (
	"encoding/json"
	"testing"
)

const (
	lunch   = "Are we still on for lunch?"
	chapter = "Who has read chapter three?"
)

func TestSearchingMessages(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(delivered, sendName, to("sam@example.com"), once)
	first := c.call(searchMessagesName, object{"words": "LUNCH", "limit": 1}, forChat)
	equal(t, "the card", []shownCard{{"Let the agent search all of your conversations?\n\nWords: LUNCH\n\n" +
		"Allow for this run permits searching and reading all of your conversations" + forThisRun,
		allChoices}}, first.Cards)
	equal(t, "the latest", []string{words}, first.texts(t))
	var found page
	must(t, json.Unmarshal(first.JSON, &found))

	for name, tc := range map[string]struct {
		args object
		want []string
	}{
		"the page before":     {object{"words": "lunch", "before": found.Older}, []string{lunch}},
		"all the words":       {object{"words": "three who"}, []string{chapter}},
		"a pattern is a word": {object{"words": "%"}, nil},
		"unread":              {object{"unread": true, "words": nil}, []string{lunch, chapter}},
		"between two dates":   {object{"since": "2026-01-14", "until": "2026-01-17"}, []string{lunch, chapter, words}},
		"since a time":        {object{"since": "2026-01-15T09:00:01Z"}, nil},
		"until a time":        {object{"until": "2026-01-15T09:00:00Z"}, nil},
	} {
		equal(t, name, tc.want, c.call(searchMessagesName, tc.args).texts(t))
	}
	for _, bad := range []object{
		{"since": "yesterday"}, {"until": "15/1/2026"}, {"since": "2026-01-16", "until": "2026-01-15"},
		{"since": "2026-01-15", "until": "2026-01-15"}, {"limit": 201}, {"to": alice, "chat": bookClub}, {"before": "?"},
	} {
		c.expect(refused(invalid), searchMessagesName, bad)
	}
}

func TestNoOtherGrantCoversASearchOfAll(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.call(listChatsName, nil, forChat)
	c.call(readHistoryName, object{"to": alice}, forChat)
	c.call(readHistoryName, object{"chat": "messages:all"}, forChat)
	equal(t, "that one conversation", []string{lunch}, c.call(searchMessagesName, object{"to": "+1 415 555 0101", "words": "e"}).texts(t))
	equal(t, "a group", []string{chapter}, c.call(searchMessagesName, object{"group": bookClub}, forChat).texts(t))
	c.expect(refused("approval_denied"), searchMessagesName, object{"words": "lunch"}, deny)
	c.expect(refused("approval_denied"), searchMessagesName, object{"words": "lunch", "to": "", "chat": nil}, deny)
}
