package find

import (
	"iter"
	"slices"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// IsUnread reports whether a row is marked unread, and is either newer than the
// last that the owner read in its chat, or is the chat's newest incoming message,
// as after Mark as Unread. The mark alone can stay on a row for years. A row that
// belongs to no chat is never unread.
func (v View) IsUnread(row Row) bool {
	switch {
	case !row.MarkedUnread || row.Chat.ID == 0 || v.IsEcho(row):
		return false
	case row.Chat.LastRead == 0 || row.Date > row.Chat.LastRead:
		return true
	}
	return v.newestIncoming(row.Chat).ID == row.ID
}

// newestIncoming returns the zero Row if a chat has no incoming message.
func (v View) newestIncoming(chat chatdb.Chat) Row {
	row, known := v.memo().newestIncoming[chat.ID]
	if version := v.Version(); !known {
		s := Whole(v.Conversation(who.Target{Chat: chat.GUID})).Only(who.Chat{Chat: chat})
		row, _ = firstOf(v.rowsFrom(v.sources(s), s.Conversation, store.Filter{Kind: store.Incoming}))
		if v.Version() == version { // the walk may have paused
			v.memo().newestIncoming[chat.ID] = row
		}
	}
	return row
}

// UnreadRows is like [View.Rows] for the unread messages only.
func (v View) UnreadRows(s Scope, f store.Filter) iter.Seq[Row] {
	sources := store.EveryUnread()
	if s.Conversation != nil {
		sources = store.Listed(v.Unread(s))
	}
	f.Kind = store.MarkedUnread
	return where(v.rowsFrom(sources, s.Conversation, f), v.IsUnread)
}

// Unread returns the ids of the unread messages in the chats of a scope.
func (v View) Unread(s Scope) (ids []int64) {
	for _, chat := range s.Chats {
		// SQL can judge most rows. Those that it cannot are loaded and judged here.
		sure, unsure := v.MarkedUnread(chat.Chat), slices.Clone(v.looseRows(s.Conversation)[chat.ID])
		if chat.LastRead != 0 || len(sure) > 0 {
			newest := v.newestIncoming(chat.Chat)
			if unsure = append(unsure, newest.ID); v.IsFromSelf(newest) {
				sure, unsure = nil, append(unsure, sure...)
			}
		}
		ids = append(ids, sure...)
		for row := range where(v.rowsFrom(store.Listed(unsure), s.Conversation, store.Filter{Kind: store.MarkedUnread}), v.IsUnread) {
			ids = append(ids, row.ID)
		}
		v.Pause()
	}
	slices.Sort(ids)
	return slices.Compact(ids) // one row can be joined to two chats
}
