package reader

import (
	"context"

	"github.com/sendproof/sendproof/reader/internal/find"
)

// Revision returns a number that stays the same only while the history does, so
// that an outbox can skip its rechecks. It reads no table. The number can also
// change for no reason, and means nothing to another Reader.
func (r *Reader) Revision(ctx context.Context) (int64, error) {
	return read(ctx, r, r.checks, func(v find.View) (int64, error) { return int64(v.Version()), nil })
}
