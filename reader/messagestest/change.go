package messagestest

import "github.com/sendproof/sendproof/internal/typedstream"

// Join ties a row that was added without a chat to one, as Messages may do late.
func (m *Messages) Join(id RowID, chat ChatID) error {
	return m.change(id, func(w *writer) { w.join(id, chat) })
}

// Edit gives a message a new text, as its sender may. The legacy schema cannot hold that.
func (m *Messages) Edit(id RowID, text string) error {
	return m.change(id, func(w *writer) {
		w.exec("UPDATE message SET text = NULL, attributedBody = ? WHERE ROWID = ?", typedstream.Encode(text), id)
		w.setDetails(id, Row{Edited: true})
	})
}

// Unsend takes a message back, as its sender may. The legacy schema cannot hold that.
func (m *Messages) Unsend(id RowID) error {
	return m.change(id, func(w *writer) { w.setDetails(id, Row{Unsent: true}) })
}

// change runs f, unless there is no such row.
func (m *Messages) change(id RowID, f func(*writer)) error {
	return m.write(func(w *writer) {
		if w.guid(id) != "" {
			f(w)
		}
	})
}
