// Package link lets a reader.Reader offer more to package contacts than to a host,
// so that the two follow the same rules.
package link

import (
	"context"

	"github.com/sendproof/sendproof/reader/internal/find"
)

// A Read calls f with a view of the history. Its errors are the Reader's.
type Read func(ctx context.Context, f func(find.View)) error

// A Holder hands a Read to another package of the reader, and to nobody else.
// The Reader embeds it under an unexported alias.
type Holder struct{ held *Read } // a pointer, which leaves the Reader comparable

// Hold returns a Holder of r.
func Hold(r Read) Holder { return Holder{&r} }

func (h Holder) link() Read { return *h.held }

// To returns the Read of a Reader.
func To(reader interface{ link() Read }) Read { return reader.link() }
