package ncruces_test

import (
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/sendproof/sendproof/internal/testing/drivers"
)

func TestNcruces(t *testing.T) {
	drivers.Test(t, drivers.Driver{
		Name:        "sqlite3",
		BusyTimeout: "_pragma=busy_timeout(10000)", NoPatience: "_pragma=busy_timeout(0)",
		ForeignKeys: "_pragma=foreign_keys(1)", NoForeignKeys: "_pragma=foreign_keys(0)",
		Durable: "_pragma=synchronous(FULL)&_pragma=fullfsync(1)", Hasty: "_pragma=synchronous(NORMAL)",
	})
}
