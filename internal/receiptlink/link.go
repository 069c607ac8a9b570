// Package receiptlink lets a receipt.Store offer more to the outbox than to a
// host, so that neither package runs SQL on the other's tables.
package receiptlink

import (
	"context"
	"database/sql"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// A Link is what a store offers to the packages of this module.
type Link struct {
	// Database is the store's, with the queue in which its calls take turns.
	Database *sqlite.Database

	// ReplaceHash overwrites, in tx, the hash in the receipts of an ID and method.
	ReplaceHash func(ctx context.Context, tx *sql.Tx, id, method string, hash [32]byte) error
}

// A Holder hands a Link to another package of this module, and to nobody else.
// The store embeds it under an unexported alias.
type Holder struct{ held *Link } // a pointer, which leaves the store comparable

// Hold returns a Holder of l.
func Hold(l Link) Holder { return Holder{&l} }

func (h Holder) link() Link { return *h.held }

// To returns the Link to a store.
func To(store interface{ link() Link }) Link { return store.link() }
