package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"runtime"

	"modernc.org/sqlite"
)

// A Function is an SQL function written in Go. It reads a text or blob where
// that lies, which is far cheaper than fetching it, and so must keep none of
// its arguments.
type Function func(args []driver.Value) int64

// A Driver opens databases whose SQL has further functions. It is not
// registered, so a host's own connections gain none.
type Driver struct{ driver *sqlite.Driver }

// NewDriver returns a Driver with these functions, by name. They are never
// freed, so call it once.
func NewDriver(functions map[string]Function) Driver {
	d := new(sqlite.Driver)
	for name, f := range functions {
		d.MustRegisterFunction(name, &sqlite.FunctionImpl{
			NArgs: -1, VolatileArgs: true,
			Scalar: func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
				return f(args), nil
			},
		})
	}
	return Driver{d}
}

// Open is like the function [Open].
func (d Driver) Open(path, params string) (*sql.DB, error) {
	name, err := sourceName(runtime.GOOS, path, params)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector{d.driver, name}), nil
}

type connector struct {
	driver *sqlite.Driver
	name   string
}

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.driver.Open(c.name) }
func (c connector) Driver() driver.Driver                        { return c.driver }
