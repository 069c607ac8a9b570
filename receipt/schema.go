package receipt

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/sendproof/sendproof/internal/sqlite"
)

const (
	component        = "receipt"
	ownTable, ownKey = "sendproof_chats", "id"
)

// schemaOn returns the steps that build the receipts' table on a table of chats.
func schemaOn(chats chatTable) sqlite.Schema {
	return sqlite.Schema{Component: component, Steps: []sqlite.Step{
		sqlite.SQL(fmt.Sprintf(receiptsTable, chats.name, chats.key, chats.keyType)),
	}}
}

// schema serves to read the format, which does not depend on the chats.
var schema = schemaOn(chatTable{})

// A chatTable is the table whose rows the receipts hang on.
type chatTable struct {
	name, key string
	keyType   string // INTEGER or TEXT
}

const ownChats = `CREATE TABLE IF NOT EXISTS sendproof_chats (id TEXT PRIMARY KEY) WITHOUT ROWID`

// receiptsTable takes the chat table, its key and the key's type. It is not
// STRICT, which would shut out a host's builds with an older SQLite. Declaring
// seq keeps VACUUM from renumbering the rows.
const receiptsTable = `
CREATE TABLE IF NOT EXISTS sendproof_receipts (
	seq        INTEGER PRIMARY KEY,
	id         TEXT    NOT NULL,
	caller     TEXT    NOT NULL,
	chat       %[3]s NOT NULL REFERENCES "%[1]s" ("%[2]s") ON DELETE CASCADE,
	method     TEXT    NOT NULL,
	hash       BLOB    NOT NULL,
	per_caller INTEGER NOT NULL,
	written    INTEGER NOT NULL,
	status     INTEGER NOT NULL,
	epoch      TEXT    NOT NULL,
	position   INTEGER NOT NULL,
	code       TEXT    NOT NULL,
	message    TEXT    NOT NULL,
	json       TEXT    NOT NULL,
	UNIQUE (id, caller)
);
CREATE INDEX IF NOT EXISTS sendproof_receipts_by_chat ON sendproof_receipts (chat)`

// tooNew returns why this build must not write a database with these versions.
func (o Options) tooNew(storedFormat, userVersion int) error {
	switch {
	case storedFormat > schema.Latest():
		return errNewerFormat
	case o.MaxUserVersion != 0 && userVersion > o.MaxUserVersion:
		return errNewerHost
	}
	return nil
}

// checkVersions is [Options.tooNew] for a database that may have no tables yet.
// It also returns their format.
func checkVersions(ctx context.Context, q sqlite.Querier, o Options) (format int, err error) {
	if format, err = schema.Format(ctx, q); errors.Is(err, sqlite.ErrNewerFormat) {
		return format, errNewerFormat
	} else if err != nil {
		return format, explain(ctx, err)
	}
	var userVersion int
	if err := q.QueryRowContext(ctx, "PRAGMA user_version").Scan(&userVersion); err != nil {
		return format, explain(ctx, err)
	}
	return format, o.tooNew(format, userVersion)
}

// install creates or migrates the tables, and checks that they fit o. It changes
// nothing if it returns an error.
func install(ctx context.Context, db *sql.DB, o Options) error {
	// A newer database is not even locked.
	if _, err := checkVersions(ctx, db, o); err != nil {
		return err
	}
	tx, err := sqlite.BeginImmediate(ctx, db)
	if err != nil {
		return explain(ctx, err)
	}
	defer tx.Rollback()
	// A newer build may have had the lock first.
	format, err := checkVersions(ctx, tx, o)
	if err != nil {
		return err
	}
	if err := checkForeignKeys(ctx, tx); err != nil {
		return err
	}
	chats, err := findChatTable(ctx, tx, o)
	if err != nil {
		return err
	}
	if has, err := sqlite.HasTable(ctx, tx, "sendproof_receipts"); err != nil {
		return explain(ctx, err)
	} else if !has {
		format = 0 // the host may have dropped it
	}
	if err := schemaOn(chats).MigrateFrom(ctx, tx, format); err != nil {
		return explain(ctx, err)
	}
	if err := checkParent(ctx, tx, chats); err != nil {
		return err
	}
	return explain(ctx, tx.Commit())
}

func checkForeignKeys(ctx context.Context, tx *sql.Tx) error {
	var on bool
	if err := tx.QueryRowContext(ctx, "PRAGMA foreign_keys").Scan(&on); err != nil || on {
		return explain(ctx, err)
	}
	return errForeignKeys
}

// findChatTable returns the host's table of chats, or else the store's own,
// which it creates if need be.
func findChatTable(ctx context.Context, tx *sql.Tx, o Options) (chatTable, error) {
	chats := chatTable{name: o.ChatTable, key: o.ChatKey}
	if chats.name == "" {
		chats.name, chats.key = ownTable, ownKey
		if _, err := tx.ExecContext(ctx, ownChats); err != nil {
			return chats, explain(ctx, err)
		}
	}
	// Deleting a chat uses the index only if both columns have one affinity.
	err := tx.QueryRowContext(ctx, `
		SELECT iif(type LIKE '%INT%', 'INTEGER', 'TEXT') FROM pragma_table_xinfo(?, 'main')
		WHERE name = ? COLLATE NOCASE`, chats.name, chats.key).Scan(&chats.keyType)
	if errors.Is(err, sql.ErrNoRows) {
		return chats, invalid("Options.ChatTable and ChatKey name no column of the database: create the chat table before the store")
	}
	return chats, explain(ctx, err)
}

// checkParent makes sure that the receipts, old or new, hang on a unique key of
// this chat table.
func checkParent(ctx context.Context, tx *sql.Tx, chats chatTable) error {
	var same bool
	err := tx.QueryRowContext(ctx, `
		SELECT l."table" = ? COLLATE NOCASE AND l."to" = ? COLLATE NOCASE
		FROM pragma_foreign_key_list('sendproof_receipts') AS l`, chats.name, chats.key).Scan(&same)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return unreadable(errors.New("sendproof_receipts has lost its foreign key"))
	case err != nil:
		return explain(ctx, err)
	case !same:
		return invalid("the receipts belong to another chat table: give New the Options.ChatTable and ChatKey that they were created with")
	}
	// SQLite accepts a key that is not unique, and from then on fails the
	// host's own deletes. Compiling any write to the table shows it.
	_, err = tx.ExecContext(ctx, "INSERT INTO sendproof_receipts SELECT * FROM sendproof_receipts WHERE false")
	if err != nil && strings.Contains(err.Error(), "foreign key mismatch") {
		return invalid("Options.ChatKey is not unique: name the primary key of ChatTable, or a UNIQUE column")
	}
	return explain(ctx, err)
}
