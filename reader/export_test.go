package reader

import "time"

// ShortenSlices makes r's long reads let go of the history after every row.
func ShortenSlices(r *Reader) { r.browsing.slice = -time.Second }

// HoldBrowsing takes the turn of r's lists, pages and searches, as a slow one would.
func HoldBrowsing(r *Reader) (release func()) {
	r.browsing.turn <- struct{}{}
	return func() { <-r.browsing.turn }
}
