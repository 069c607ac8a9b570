package find

import (
	"iter"
	"slices"

	"github.com/sendproof/sendproof/reader/internal/store"
)

// IsUnread reports whether a row is marked unread, and is newer than the last that
// the owner read in its chat. The mark alone can stay on a row for years. A row
// that belongs to no chat is never unread.
func (v View) IsUnread(row Row) bool {
	return row.MarkedUnread && row.Chat.ID != 0 && (row.Chat.LastRead == 0 || row.Date > row.Chat.LastRead)
}

// UnreadRows is like [View.Rows] for the unread messages only.
func (v View) UnreadRows(s Scope, f store.Filter) iter.Seq[Row] {
	sources := store.EveryUnread()
	if s.Conversation != nil {
		sources = store.Listed(v.Unread(s))
	}
	f.Kind = store.MarkedUnread
	return func(yield func(Row) bool) {
		for row := range v.rowsFrom(sources, s.Conversation, f) {
			if v.IsUnread(row) && !yield(row) {
				return
			}
		}
	}
}

// Unread returns the ids of the unread messages in the chats of a scope.
func (v View) Unread(s Scope) (ids []int64) {
	c := s.Conversation
	for _, chat := range s.Chats {
		ids = append(ids, v.MarkedUnread(chat.Chat)...)
		for row := range v.rowsFrom(store.Listed(v.looseRows(c)[chat.ID]), c, store.Filter{Kind: store.MarkedUnread}) {
			if v.IsUnread(row) {
				ids = append(ids, row.ID)
			}
		}
		v.Pause()
	}
	slices.Sort(ids)
	return slices.Compact(ids) // one row can be joined to two chats
}
