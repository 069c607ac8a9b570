package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"hash/maphash"

	"modernc.org/sqlite"
)

// OpenHashing is like [Open], and its SQL has the function blob_hash. That reads
// a blob where it lies, which is far cheaper than fetching it. Its values hold
// only within this process.
func OpenHashing(path, params string) (*sql.DB, error) {
	name, err := sourceName(path, params)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(hashingConnector(name)), nil
}

// hashing is a driver of its own, so that a host's connections gain no function.
var hashing = func() *sqlite.Driver {
	d, seed := new(sqlite.Driver), maphash.MakeSeed()
	d.MustRegisterFunction("blob_hash", &sqlite.FunctionImpl{
		NArgs: 1, VolatileArgs: true,
		Scalar: func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			blob, _ := args[0].([]byte)
			return int64(maphash.Bytes(seed, blob)), nil
		},
	})
	return d
}()

type hashingConnector string

func (name hashingConnector) Connect(context.Context) (driver.Conn, error) {
	return hashing.Open(string(name))
}

func (hashingConnector) Driver() driver.Driver { return hashing }
