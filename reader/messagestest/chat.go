package messagestest

import (
	"cmp"
	"database/sql"
	"errors"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// A Chat is a thread to add to the history.
type Chat struct {
	Handles []string // the other participants, as stored; a direct chat has one
	Group   string   // the GUID of a group, such as "iMessage;+;chat123"
	Name    string   // of a group
	Service string   // default "iMessage"
	Account string   // the sending account, such as "P:+14155550100"; default "E:me@example.com"
	Junk    bool
}

// A ChatID is a chat's row id.
type ChatID int64

// AddChat adds a chat and its handles. A chat that exists is left as it is.
func (m *Messages) AddChat(c Chat) (id ChatID, err error) {
	err = m.write(func(w *writer) { id = w.addChat(c) })
	return id, err
}

func (w *writer) addChat(c Chat) ChatID {
	service := cmp.Or(c.Service, "iMessage")
	guid, style := c.Group, chatdb.GroupStyle
	_, identifier, _ := strings.Cut(c.Group, ";+;")
	if c.Group == "" {
		if len(c.Handles) != 1 {
			w.fail(errors.New("a direct chat needs exactly one handle: give one, or set Group"))
			return 0
		}
		identifier, style = c.Handles[0], chatdb.DirectStyle
		guid = service + ";-;" + identifier
	}
	if id := w.number("SELECT ROWID FROM chat WHERE guid = ?", guid); id != 0 {
		return ChatID(id)
	}
	id := w.exec(`INSERT INTO chat (guid, chat_identifier, service_name, style, account_login, display_name)
		VALUES (?, ?, ?, ?, ?, ?)`, guid, identifier, service, style, cmp.Or(c.Account, "E:me@example.com"), c.Name)
	if c.Junk {
		w.exec("UPDATE chat SET is_filtered = 2 WHERE ROWID = ?", id)
	}
	for _, h := range c.Handles {
		w.exec("INSERT INTO chat_handle_join (chat_id, handle_id) VALUES (?, ?)", id, w.handle(h, service))
	}
	return ChatID(id)
}

func (w *writer) handle(address, service string) int64 {
	if id := w.number("SELECT ROWID FROM handle WHERE id = ? AND service = ?", address, service); id != 0 {
		return id
	}
	return w.exec("INSERT INTO handle (id, service) VALUES (?, ?)", address, service)
}

// route returns the chat into which a message goes on a service, and creates
// it if need be. A person is known by the first stored handle that matches.
func (w *writer) route(m confirm.Message, service string) ChatID {
	if m.Group != "" {
		for _, guid := range chatdb.GroupGUIDs(m.Group) {
			if id := w.number("SELECT ROWID FROM chat WHERE guid = ?", guid); id != 0 {
				return ChatID(id)
			}
		}
		return w.addChat(Chat{Group: m.Group, Service: service})
	}
	to, err := handle.Parse(m.To)
	w.fail(err)
	rows, err := w.tx.Query("SELECT chat_identifier, ifnull(account_login, '') FROM chat WHERE style = ? ORDER BY ROWID", chatdb.DirectStyle)
	chats, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (Chat, error) {
		c := Chat{Handles: []string{""}, Service: service}
		err := rows.Scan(&c.Handles[0], &c.Account)
		return c, err
	})
	w.fail(err)
	for _, c := range chats {
		if handle.Same(m.To, c.Handles[0], handle.AccountCode(c.Account)) {
			return w.addChat(c)
		}
	}
	return w.addChat(Chat{Handles: []string{to.Address()}, Service: service})
}

// link makes two addresses one person's. Few histories need the column for that.
func (w *writer) link(address, alias string) {
	if w.number("SELECT count(*) FROM pragma_table_info('handle') WHERE name = 'person_centric_id'") == 0 {
		w.exec("ALTER TABLE handle ADD person_centric_id TEXT")
	}
	w.exec("UPDATE handle SET person_centric_id = ?1 WHERE id IN (?1, ?2)", address, alias)
}
