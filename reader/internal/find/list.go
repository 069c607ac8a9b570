package find

import (
	"slices"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// A Listing asks for the most recently active conversations.
type Listing struct {
	EachChat bool // list each chat alone
	Limit    int

	Tests []ChatTest         // each must hold for one of a conversation's chats
	Keep  func(Summary) bool // has the last word
}

// A ChatTest is a condition on a chat.
type ChatTest func(chatdb.Chat) bool

// List returns the lines of a list, the most recent first.
func (v View) List(l Listing) (lines []Summary) {
	seen := map[int64]bool{}
	for _, next := range v.candidates() {
		// With a test, a conversation may be reached only by one of its older chats.
		if len(l.Tests) == 0 && len(lines) == l.Limit && lines[l.Limit-1].rank().Compare(next.bestRank) > 0 {
			break
		}
		chat := next.chat
		if next.loose != nil {
			chat, _ = v.placeLoose(*next.loose).ChatIn(nil)
		}
		if v.Pause(); chat.ID == 0 || seen[chat.ID] || len(l.Tests) > 0 && !l.Tests[0](chat) {
			continue
		}
		scope := Whole(v.Conversation(who.Target{Chat: chat.GUID}))
		if l.EachChat {
			scope = scope.Only(who.Chat{Chat: chat})
		}
		line := v.Summarize(scope)
		isNew := !seen[line.Face.ID]
		for _, chat := range scope.Chats {
			seen[chat.ID] = true
		}
		if isNew && line.Face.ID != 0 && pass(scope.Chats, l.Tests) && l.Keep(line) {
			i, _ := slices.BinarySearchFunc(lines, line, func(a, b Summary) int { return b.rank().Compare(a.rank()) })
			lines = slices.Insert(lines, i, line)
			lines = lines[:min(len(lines), l.Limit)]
		}
	}
	return lines
}

func pass(chats []who.Chat, tests []ChatTest) bool {
	for _, test := range tests {
		if !slices.ContainsFunc(chats, func(chat who.Chat) bool { return test(chat.Chat) }) {
			return false
		}
	}
	return true
}

// A candidate is a chat, or some loose rows that may be in one. It has the rank
// that it gives its chat unless its newest rows are scheduled or deleted.
type candidate struct {
	chat     chatdb.Chat
	loose    *chatdb.Clues
	bestRank store.Position
}

// candidates returns them all, the best rank first.
func (v View) candidates() (all []candidate) {
	for _, rows := range v.LooseRows(func(chatdb.Clues) bool { return true }) {
		all = append(all, candidate{loose: &rows.Clues, bestRank: store.Position{Date: rows.Newest, ID: store.Latest.ID}})
	}
	for _, chat := range v.DatedChats() {
		all = append(all, candidate{chat: chat.Chat, bestRank: store.Position{Date: chat.Newest, ID: chat.ID}})
	}
	slices.SortFunc(all, func(a, b candidate) int { return b.bestRank.Compare(a.bestRank) })
	return all
}
