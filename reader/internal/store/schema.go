package store

import (
	"regexp"
	"slices"
	"strings"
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

// optionalTables has the columns without which each of these tables counts as
// missing.
var optionalTables = map[string][]string{
	"chat_lookup":             {"identifier", "chat"},
	trashTable:                {"message_id"},
	"message_attachment_join": {"message_id", "attachment_id"},
	"sqlite_sequence":         {"name", "seq"},
}

// A schema is what one history offers. Even two Macs on one release can differ
// in their columns.
type schema struct {
	version     int64             // SQLite's schema_version
	columns     map[string]bool   // "table.column", in lower case
	handleRoot  int64             // the first page of the handle table
	copiesTrash bool              // see [Tx.copyTrash]
	fitted      map[string]string // the results of fit
}

// generations names a column that each generation added, newest first.
var generations = []struct{ macOS, column string }{
	{"27", "message.filter_action"},
	{"26", "message.ck_chat_id"},
	{"15", "message.schedule_type"},
	{"14", "message.fallback_hash"},
	{"13", "message.date_edited"},
	{"11", "message.thread_originator_guid"},
	{"10.15", "message.reply_to_guid"},
	{"10.13", "message.associated_message_type"},
}

// Generation returns the oldest macOS known to have the history's columns.
func (tx *Tx) Generation() string {
	for _, g := range generations {
		if tx.has(g.column) {
			return g.macOS
		}
	}
	return "10.11"
}

// RequireAttachments fails the read if the history cannot tell a row's files.
func (tx *Tx) RequireAttachments() { tx.require(attachmentColumns) }

// loadSchema brings tx.schema up to date.
func (tx *Tx) loadSchema() {
	version := value[int64](tx, "PRAGMA schema_version")
	if tx.schema.columns != nil && version == tx.schema.version {
		return
	}
	tx.schema = schema{version: version, columns: map[string]bool{}, fitted: map[string]string{}}
	tables := map[string]bool{}
	for _, name := range column[string](tx, `
		SELECT t.name || '.' || lower(c.name) FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name IN ('message', 'chat', 'handle', 'attachment',
			'chat_message_join', 'chat_handle_join', 'message_attachment_join',
			'chat_lookup', 'chat_recoverable_message_join', 'sqlite_sequence')`) {
		table, _, _ := strings.Cut(name, ".")
		tx.schema.columns[name], tables[table] = true, true
	}
	if !tx.Failed() && (!tables["message"] || !tables["chat"] && !tables["handle"]) {
		tx.err = &Failure{NotMessages, errNoTables}
		if tx.file.Size() == 0 { // as for a moment, while it is copied into place
			tx.err = &Failure{NotMessages, errEmpty}
		}
	}
	tx.require(required)
	tx.schema.handleRoot = value[int64](tx, "SELECT rootpage FROM sqlite_schema WHERE name = 'handle'")
	tx.schema.copiesTrash = tx.lacksTrashIndex()
}

// has reports whether the history has all these columns.
func (tx *Tx) has(columns ...string) bool {
	return !tx.Failed() && !slices.ContainsFunc(columns, func(column string) bool { return !tx.schema.has(column) })
}

func (tx *Tx) require(columns []string) {
	for _, column := range columns {
		if !tx.Failed() && !tx.has(column) {
			tx.err = &Failure{Unreadable, wrongFile("it has no column " + column)}
		}
	}
}

func (sc schema) has(column string) bool { return sc.columns[strings.ToLower(column)] }

var inBraces = regexp.MustCompile(`\{[a-z_.]+\}`)

// fit returns a statement as this history can run it. This package's SQL has in
// braces what a history may lack: a missing {table.column} becomes NULL, and a
// missing {table} becomes one with no rows.
func (sc schema) fit(query string) string {
	if !strings.Contains(query, "{") {
		return query
	}
	if _, done := sc.fitted[query]; !done {
		sc.fitted[query] = inBraces.ReplaceAllStringFunc(query, func(name string) string {
			return sc.orSubstitute(strings.Trim(name, "{}"))
		})
	}
	return sc.fitted[query]
}

func (sc schema) orSubstitute(name string) string {
	if name == trashTable && sc.copiesTrash {
		return trashCopy
	}
	columns, isTable := optionalTables[name]
	if !isTable && !sc.has(name) {
		return "NULL"
	}
	for _, column := range columns {
		if !sc.has(name + "." + column) {
			return "(SELECT NULL AS " + strings.Join(columns, ", NULL AS ") + " WHERE FALSE)"
		}
	}
	return name
}
