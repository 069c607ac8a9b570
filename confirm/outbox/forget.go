package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// Forget erases the recipient and the digests of the entries that f selects, and
// the hash of the message in their receipts. It returns how many it erased, also
// with an error. A To is also erased where another entry holds it as an alias.
//
// It keeps an entry that still guards against a repeat, or whose attempt may be
// under way. The error then wraps [ErrGuarding], and says when to forget again.
// To tell which entries guard it looks at the history, if that can be read.
//
// A forgotten entry keeps its ID and its last result. A retry under that ID sends
// nothing and gets that result, whatever the message. The entry is not pending,
// and is never rechecked.
//
// An empty filter is [receipt.ErrInvalid]. A To that matches two different
// numbers is [confirm.ErrAmbiguousRecipient], and erases nothing.
//
// In a store from [receipt.Open], Forget then rewrites the file, so that no old
// copy is left in it. If another connection prevents that, the error says so:
// call Forget again. That takes time in proportion to the file, and other writes
// wait for it. In a host's own database, old copies stay in free space and in the
// -wal file until the host runs VACUUM and PRAGMA wal_checkpoint(TRUNCATE).
//
// What remains of a forgotten entry is its chat, caller and ID, its times, its
// last result, and the GUIDs of its rows. With the Messages history, a GUID leads to
// the message. Damaged entries remain, as do those to the person's other addresses
// or the group's other ids, with their hashes of this one, and what an Effect wrote.
// So do backups, and whatever the file system and the drive keep of freed blocks.
func (o *Outbox) Forget(ctx context.Context, f Filter) (int, error) {
	n, err := o.forget(ctx, f)
	return n, explain(err)
}

func (o *Outbox) forget(ctx context.Context, f Filter) (erased int, err error) {
	if f.selectsAll() {
		return 0, invalid("the filter is empty: set a field, such as Until to the present time for all entries")
	}
	if o.store.ReadOnly() {
		return 0, errReadOnly
	}
	e := eraser{box: o}
	if e.selection, err = f.parse(); err != nil {
		return 0, err
	}
	if err := e.choose(ctx); err != nil {
		return 0, err
	}
	// Short transactions let sends go on meanwhile.
	for batch := range slices.Chunk(e.chosen, pageSize) {
		n, err := e.erase(ctx, batch)
		if erased += n; err != nil {
			return erased, err
		}
	}
	return erased, errors.Join(o.scrub(ctx), e.damage, e.guarding())
}

// scrub leaves a host's own database alone: only the host knows what it can bear.
func (o *Outbox) scrub(ctx context.Context) error {
	if !o.db.Own {
		return nil
	}
	switch err := o.db.Scrub(ctx); {
	case errors.Is(err, sqlite.ErrLogInUse):
		return fmt.Errorf("the entries are forgotten, but %w, so it holds old copies: call Forget again when that reader has ended", err)
	case err != nil:
		return fmt.Errorf("the entries are forgotten, but the file may hold old copies until Forget is called again: %w", err)
	}
	return nil
}
