package store

import (
	"errors"

	"modernc.org/sqlite"
)

// PagesFetched returns how often the lane's connection has fetched a page, from the
// file or its cache. Unlike time it is the same at every run, so tests go by it.
func (tx *Tx) PagesFetched() (n int) {
	if tx.Failed() {
		return 0
	}
	tx.err = tx.pinned.Raw(func(conn any) error {
		hits, _, hitErr := conn.(sqlite.DBStatus).Status(sqlite.DBStatusCacheHit, false)
		misses, _, missErr := conn.(sqlite.DBStatus).Status(sqlite.DBStatusCacheMiss, false)
		n = hits + misses
		return errors.Join(hitErr, missErr)
	})
	return n
}
