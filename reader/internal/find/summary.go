package find

import (
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// A Summary sums up a conversation, or one chat of it.
type Summary struct {
	Scope
	Face       who.Chat // the most recently active, and among equals the one that was added last
	LastActive int64    // the stored date of the newest row that is not scheduled, or 0
}

// Summarize sums up a scope.
func (v View) Summarize(scope Scope) Summary {
	s := Summary{Scope: scope}
	for i, chat := range scope.Chats {
		last, _ := v.Newest(scope.Only(chat), store.Past)
		if i == 0 || (store.Position{Date: last.At.Date, ID: chat.ID}).Compare(s.rank()) > 0 {
			s.Face, s.LastActive = chat, last.At.Date
		}
	}
	return s
}

// rank orders a list. Its id is a chat's.
func (s Summary) rank() store.Position { return store.Position{Date: s.LastActive, ID: s.Face.ID} }
