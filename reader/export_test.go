package reader

import (
	"context"
	"time"

	"github.com/sendproof/sendproof/reader/internal/find"
)

// ShortenSlices makes r's long reads let go of the history after every row.
func ShortenSlices(r *Reader) { r.browsing.TurnTime = -time.Second }

// WhileBrowsing calls f while a slow list, page or search has the turn.
func WhileBrowsing(ctx context.Context, r *Reader, f func()) error {
	return r.browsing.Read(ctx, func(find.View) { f() })
}
