package find

import (
	"iter"
	"slices"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// A Row is a row of the history, in the chat that shows it.
type Row struct {
	store.FullRow
	Chat chatdb.Chat // zero if it belongs to none

	// At is where a walk found the row. That goes by the join's copy of the row's
	// date, which can be out of date.
	At store.Position
}

// A Scope is where to look for rows: in some chats of a conversation. The zero
// Scope has every row of the history.
type Scope struct {
	Conversation *who.Conversation
	Chats        []who.Chat
}

// Whole returns the scope of a conversation, or for nil the zero Scope.
func Whole(c *who.Conversation) Scope {
	if c == nil {
		return Scope{}
	}
	return Scope{c, c.Chats}
}

// Only narrows a scope to one of its chats.
func (s Scope) Only(chat who.Chat) Scope { return Scope{s.Conversation, []who.Chat{chat}} }

// Rows yields the rows of a scope that a filter selects, newest first. Pages,
// searches, lists and routes all find their rows this way.
func (v View) Rows(s Scope, f store.Filter) iter.Seq[Row] {
	if s.Conversation == nil {
		return v.rowsFrom(store.Everything(), nil, f)
	}
	sources := store.Listed(v.looseRows(s.Conversation)[0])
	for _, chat := range s.Chats {
		sources = slices.Concat(sources, store.Listed(v.looseRows(s.Conversation)[chat.ID]), v.Joined(chat.ID))
	}
	return v.rowsFrom(sources, s.Conversation, f)
}

// Newest returns the newest row of a kind in a scope.
func (v View) Newest(s Scope, kind store.Kind) (_ Row, ok bool) {
	for row := range v.Rows(s, store.Filter{Kind: kind}) {
		return row, true
	}
	return Row{}, false
}

// rowsFrom loads each row of a walk. That may have found it in an earlier
// snapshot, so a row that has since gone or moved is left out.
func (v View) rowsFrom(sources []store.Source, c *who.Conversation, f store.Filter) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for p := range v.Walk(sources, f) {
			row, ok := v.FullRow(p.ID)
			chat, held := v.Place(p.ID).ChatIn(c)
			if ok && held && !yield(Row{row, chat, p}) {
				return
			}
		}
	}
}
