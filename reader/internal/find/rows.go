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
	sources := v.sources(s)
	if s.Conversation == nil && f.Senders != nil {
		sources = store.OfHandles(f.Senders)
	}
	return where(v.rowsFrom(sources, s.Conversation, f), func(row Row) bool { return !v.IsEcho(row) })
}

// Newest returns the newest row of a kind in a scope, or in some spans of it.
func (v View) Newest(s Scope, kind store.Kind, spans ...chatdb.Span) (_ Row, ok bool) {
	return firstOf(v.Rows(s, store.Filter{Kind: kind, Spans: spans}))
}

func (v View) sources(s Scope) []store.Source {
	if s.Conversation == nil {
		return store.Everything()
	}
	loose := v.looseRows(s.Conversation)
	sources := store.Listed(loose[0])
	for _, chat := range s.Chats {
		sources = slices.Concat(sources, store.Listed(loose[chat.ID]), v.Joined(chat.ID))
	}
	return sources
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

func where(rows iter.Seq[Row], keep func(Row) bool) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for row := range rows {
			if keep(row) && !yield(row) {
				return
			}
		}
	}
}

func firstOf(rows iter.Seq[Row]) (_ Row, ok bool) {
	for row := range rows {
		return row, true
	}
	return Row{}, false
}
