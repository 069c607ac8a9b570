//go:build cgo

package mattn_test

import (
	"database/sql"
	"testing"

	"github.com/mattn/go-sqlite3"

	"github.com/sendproof/sendproof/internal/testing/drivers"
)

func init() {
	sql.Register("host", &sqlite3.SQLiteDriver{ConnectHook: func(c *sqlite3.SQLiteConn) error {
		_, err := c.Exec("PRAGMA fullfsync = 1", nil)
		return err
	}})
}

func TestMattn(t *testing.T) {
	drivers.Test(t, drivers.Driver{
		Name:        "host",
		BusyTimeout: "_busy_timeout=10000", NoPatience: "_busy_timeout=0",
		ForeignKeys: "_foreign_keys=1", NoForeignKeys: "_foreign_keys=0",
		Durable: "_synchronous=FULL", Hasty: "_synchronous=NORMAL",
	})
}
