package store

import (
	"context"
	"database/sql"
	"errors"
	"os"

	"github.com/sendproof/sendproof/internal/sqlite"
)

var sqlDriver = sqlite.NewDriver(map[string]sqlite.Function{"blob_hash": blobHash, "has_words": hasWords})

// A conn is one connection to one file, with what is known about the file.
type conn struct {
	file       os.FileInfo
	db         *sql.DB
	pinned     *sql.Conn // because data_version is per connection
	statements map[string]*sql.Stmt
	schema     schema
	trashStamp sql.Null[string] // see [Tx.copyTrash]
	memo       *memo            // nil before the first snapshot
}

// A memo holds what has been read from one version of the history. Any change
// to the history brings a new, empty one.
type memo struct {
	dataVersion       int64
	lastRowID         sql.Null[int64]
	referencePrefixes string
	namedGroups       []NamedGroup
	callerIDs         []string
}

func connect(ctx context.Context, path string, file os.FileInfo) (*conn, error) {
	// Not immutable=1, which would hide every row that is still in the WAL.
	db, err := sqlDriver.Open(path, "mode=ro&_pragma=temp_store(memory)")
	if err != nil {
		return nil, err
	}
	pinned, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &conn{file: file, db: db, pinned: pinned, statements: map[string]*sql.Stmt{}}, nil
}

func (c *conn) close() error {
	var errs []error
	for _, statement := range c.statements {
		errs = append(errs, statement.Close())
	}
	return errors.Join(append(errs, c.pinned.Close(), c.db.Close())...)
}

// query runs a statement, which it fits to the schema and prepares on first use.
func (c *conn) query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	query = c.schema.fit(query)
	statement := c.statements[query]
	if statement == nil {
		var err error
		if statement, err = c.pinned.PrepareContext(ctx, query); err != nil {
			return nil, err
		}
		c.statements[query] = statement
	}
	return statement.QueryContext(ctx, args...)
}

// freeReaderSlot must be called while a snapshot is held. A checkpoint waits for
// the slot of the WAL's index that the snapshot has locked, and the next snapshot
// would lock that slot again before the checkpoint has seen it free. But a read on
// a second connection takes another slot, and later snapshots then share that one.
func (c *conn) freeReaderSlot() {
	// If it fails, a checkpoint only waits longer.
	_ = c.db.QueryRowContext(context.Background(), "PRAGMA data_version").Scan(new(int64))
}
