package reader

import (
	"context"
	"errors"
	"time"

	"github.com/sendproof/sendproof/reader/internal/find"
)

// ShortenSlices makes r's long reads let go of the history after every row.
func ShortenSlices(r *Reader) { r.browsing.TurnTime = -time.Second }

// WhileBrowsing calls f while a slow list, page or search has the turn.
func WhileBrowsing(ctx context.Context, r *Reader, f func()) error {
	return r.browsing.Read(ctx, func(find.View) { f() })
}

// PagesFetched returns how many pages r has fetched since it connected.
func PagesFetched(ctx context.Context, r *Reader) (n int, err error) {
	for _, lane := range []*find.Lane{r.checks, r.lookups, r.browsing} {
		err = errors.Join(err, lane.Read(ctx, func(v find.View) { n += v.PagesFetched() }))
	}
	return n, err
}
