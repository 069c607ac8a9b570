package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

var schema = sqlite.Schema{Component: "outbox", Steps: []sqlite.Step{
	sqlite.SQL(createFormat1),
	migrateToFormat2,
}}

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

// migrateToFormat2 passes over a damaged entry, which must not lock the others
// out. That entry is then pending, and so is reported.
func migrateToFormat2(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, beginFormat2); err != nil {
		return err
	}
	fill, err := tx.PrepareContext(ctx, fillEntry)
	if err != nil {
		return err
	}
	defer fill.Close()
	t := tables{conn: tx}
	for after := int64(0); ; {
		page, err := t.page(ctx, selectAfter, after, pageSize)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return t.exec(ctx, endFormat2)
		}
		for _, s := range page {
			if after = s.seq; s.damage != nil {
				continue
			}
			if err := t.fillFormat2(ctx, fill, s.record); err != nil {
				return err
			}
		}
	}
}

func (t tables) fillFormat2(ctx context.Context, fill *sql.Stmt, e record) error {
	to := e.recipient()
	_, err := fill.ExecContext(ctx, to.key(), nanos(e.ticket.Started), string(e.result.Status), e.final(), e.seq)
	for _, p := range e.ticket.Pieces {
		if p.IsHalf() && err == nil {
			err = t.exec(ctx, fillHalf, e.seq, to.pieceKey(p))
		}
	}
	return err
}
