package reader

import (
	"context"
	"fmt"
	"regexp"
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
	"chat_lookup":                   {"identifier", "chat"},
	"chat_recoverable_message_join": {"message_id"},
	"message_attachment_join":       {"message_id", "attachment_id"},
	"sqlite_sequence":               {"name", "seq"},
}

// A schema is what one history offers. Even two Macs on one release can differ
// in their columns.
type schema struct {
	version    int64             // SQLite's schema_version
	columns    map[string]bool   // "table.column", in lower case
	handleRoot int64             // the first page of the handle table
	fitted     map[string]string // the results of fit
}

// loadSchema brings s.schema up to date.
func (s *session) loadSchema(ctx context.Context) error {
	version, err := value[int64](ctx, s, "PRAGMA schema_version")
	if err != nil || s.schema.columns != nil && version == s.schema.version {
		return err
	}
	columns, err := column[string](ctx, s, `
		SELECT t.name || '.' || lower(c.name) FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name IN ('message', 'chat', 'handle', 'attachment',
			'chat_message_join', 'chat_handle_join', 'message_attachment_join',
			'chat_lookup', 'chat_recoverable_message_join', 'sqlite_sequence')`)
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
	sc := schema{version: version, columns: map[string]bool{}, fitted: map[string]string{}}
	tables := map[string]bool{}
	for _, column := range columns {
		table, _, _ := strings.Cut(column, ".")
		sc.columns[column], tables[table] = true, true
	}
	if !tables["message"] || !tables["chat"] && !tables["handle"] {
		return schema{}, &failure{ErrNotMessages, errNoTables}
	}
	return sc, sc.require(required)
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
