package outbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

var (
	errNotDurable = errors.New("the connection's synchronous is below FULL, so a power cut could lose the entry of a message " +
		"that went out: add _pragma=synchronous(FULL)&_pragma=fullfsync(1) to the data source name, " +
		"or with mattn's driver _synchronous=FULL, and PRAGMA fullfsync = 1 in its ConnectHook")
	errNewer    = fmt.Errorf("%w: its outbox has a newer format: update this program", receipt.ErrReadOnly)
	errOlder    = fmt.Errorf("%w: its outbox has an older format: open it once for writing, which upgrades it", receipt.ErrReadOnly)
	errReadOnly = fmt.Errorf("%w: update this program, or open the store for writing", receipt.ErrReadOnly)
)

// install creates or migrates the tables. It does not replace one that has gone
// missing, because an empty one would let repeats through.
func (o *Outbox) install(ctx context.Context) error {
	if err := checkDurable(ctx, o.db); err != nil {
		return err
	}
	switch format, err := checkFormat(ctx, o.db); {
	case err != nil, format == schema.Latest():
		return err
	case !o.store.ReadOnly():
		return o.db.Write(ctx, func() error { return schema.Migrate(ctx, o.db.DB) })
	case format > 0:
		return errOlder
	}
	return errReadOnly
}

func checkFormat(ctx context.Context, q sqlite.Querier) (format int, err error) {
	if format, err = schema.Format(ctx, q); errors.Is(err, sqlite.ErrNewerFormat) {
		err = errNewer
	}
	return format, err
}

func checkDurable(ctx context.Context, q sqlite.Querier) error {
	const full = 2
	var level int
	if err := q.QueryRowContext(ctx, selectSynchronous).Scan(&level); err != nil || level >= full {
		return err
	}
	return errNotDurable
}

// checkWritable is for each write, because a newer build can upgrade the
// database at any time.
func (o *Outbox) checkWritable(ctx context.Context, t tables) error {
	if o.store.ReadOnly() {
		return errReadOnly
	}
	_, err := checkFormat(ctx, t.conn)
	return err
}
