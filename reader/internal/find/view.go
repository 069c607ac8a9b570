// Package find answers the reader's questions about a history: who is meant, and
// which rows are theirs. It feeds the rules of package who from package store.
package find

import (
	"context"
	"time"

	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// A Lane is a [store.Lane] that remembers what was found on it. The store's turn
// guards that too.
type Lane struct {
	*store.Lane
	addresses addressIndex
	memo      memo
}

// NewLane returns a Lane to the history at path, which it opens on first use.
func NewLane(path string) *Lane { return &Lane{Lane: store.NewLane(path)} }

// Read is like [store.Lane.Read].
func (l *Lane) Read(ctx context.Context, f func(View)) error {
	return l.Lane.Read(ctx, func(tx *store.Tx) { f(View{tx, l}) })
}

// A View is one read of the history. Like its Tx, it finds nothing after an error.
type View struct {
	*store.Tx
	lane *Lane
}

// A memo holds what has been found in one version of the history.
type memo struct {
	version        store.Version
	addressesFresh bool
	conversations  map[who.Target]*who.Conversation
	loose          map[*who.Conversation]map[int64][]int64 // see [View.looseRows]
	newestIncoming map[int64]Row                           // by chat
	lastWorked     map[*who.Conversation]time.Time
}

// maxRemembered bounds the conversations and rows that are kept while the history does not change.
const maxRemembered = 2000

// memo returns the memo of the present snapshot, which a pause may end.
func (v View) memo() *memo {
	m := &v.lane.memo
	if v.Failed() { // it may not have the turn
		m = &memo{version: -1}
	}
	if m.version != v.Version() || len(m.conversations)+len(m.newestIncoming) > maxRemembered {
		*m = memo{
			version:        v.Version(),
			conversations:  map[who.Target]*who.Conversation{},
			loose:          map[*who.Conversation]map[int64][]int64{},
			newestIncoming: map[int64]Row{},
			lastWorked:     map[*who.Conversation]time.Time{},
		}
	}
	return m
}
