package reader

import (
	"context"
	"fmt"
	"strings"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// required lists the columns without which no verdict can be trusted.
var required = []string{
	"message.guid", "message.text", "message.attributedBody", "message.service", "message.date",
	"message.error", "message.is_from_me", "message.is_sent", "message.is_delivered",
	"chat.guid", "chat.style", "handle.id",
	"chat_message_join.chat_id", "chat_message_join.message_id",
	"chat_handle_join.chat_id", "chat_handle_join.handle_id",
}

// attachmentColumns are required only to confirm a file.
var attachmentColumns = []string{
	"attachment.transfer_name", "message_attachment_join.message_id", "message_attachment_join.attachment_id",
}

// A schema is what one history offers, and the statements that fit it. Even
// two Macs on one release can differ in their columns.
type schema struct {
	version int64           // SQLite's schema_version
	columns map[string]bool // "table.column", in lower case

	handleRoot int64 // the first page of the handle table

	// Statements that depend on the columns. An empty one cannot be run.
	linksSQL, outgoingSQL, attachmentsSQL, chatsSQL, chatSQL, messagesSQL string
}

// loadSchema brings s.schema up to date.
func (s *session) loadSchema(ctx context.Context) error {
	version, err := value[int64](ctx, s, "PRAGMA schema_version")
	if err != nil || s.schema.columns != nil && version == s.schema.version {
		return err
	}
	rows, err := s.query(ctx, `
		SELECT t.name || '.' || lower(c.name) FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name IN ('message', 'chat', 'handle', 'attachment',
			'chat_message_join', 'chat_handle_join', 'message_attachment_join')`)
	columns, err := sqlite.Collect(rows, err, sqlite.One[string])
	if err != nil {
		return err
	}
	if s.schema, err = newSchema(version, columns); err != nil {
		return err
	}
	s.schema.handleRoot, err = value[int64](ctx, s, "SELECT rootpage FROM sqlite_schema WHERE name = 'handle'")
	return err
}

func newSchema(version int64, columns []string) (schema, error) {
	sc := schema{version: version, columns: map[string]bool{}}
	tables := map[string]bool{}
	for _, column := range columns {
		table, _, _ := strings.Cut(column, ".")
		sc.columns[column], tables[table] = true, true
	}
	if !tables["message"] || !tables["chat"] && !tables["handle"] {
		return schema{}, &failure{ErrNotMessages, errNoTables}
	}
	if err := sc.require(required); err != nil {
		return schema{}, err
	}
	sc.linksSQL, sc.outgoingSQL, sc.attachmentsSQL = linksSQL(sc), outgoingSQL(sc), attachmentsSQL(sc)
	sc.chatsSQL, sc.chatSQL, sc.messagesSQL = chatsSQL(sc, ""), chatsSQL(sc, "WHERE chat.ROWID = ?2"), messagesSQL(sc)
	return sc, nil
}

func (sc schema) has(column string) bool { return sc.columns[strings.ToLower(column)] }

func (sc schema) require(columns []string) error {
	for _, column := range columns {
		if !sc.has(column) {
			return &failure{ErrReadFailed, fmt.Errorf("it has no column %s", column)}
		}
	}
	return nil
}

// or returns SQL for a column's value, or for fallback where the column is
// NULL or missing.
func (sc schema) or(column, fallback string) string {
	if !sc.has(column) {
		return fallback
	}
	return "ifnull(" + column + ", " + fallback + ")"
}

// isMessage returns SQL that leaves out tapbacks, stickers, group events and
// the like, whose bodies may quote a message.
func (sc schema) isMessage() string {
	return sc.or("message.item_type", "0") + " = 0 AND " + sc.or("message.associated_message_type", "0") + " = 0"
}
