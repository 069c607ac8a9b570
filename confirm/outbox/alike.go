package outbox

import (
	"context"
	"crypto/sha256"
	"strings"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
)

// latestAlike returns the latest entry after the seq since that may have gone
// out, has t's recipient, has a piece with p's digest and is wanted, or nil.
func latestAlike(ctx context.Context, q sqlite.Querier, t *ticket.Contents, p ticket.Piece, since int64, wanted func(record) bool) (*record, error) {
	return first(ctx, q, func(e record) bool { return !e.unsent() && sameRecipient(e.ticket, t) && wanted(e) }, `
		JOIN sendproof_outbox_pieces p ON p.entry = e.seq WHERE p.key = ? AND p.entry > ? ORDER BY p.entry DESC`,
		keyOf(t, p), since)
}

// keyOf returns the key under which a piece is indexed. It is the same for all
// spellings of a recipient, and for a few other recipients too.
func keyOf(t *ticket.Contents, p ticket.Piece) []byte {
	sum := sha256.Sum256(append(p.Digest[:], groupID(t)+"\x00"+person(t).Key()...))
	return sum[:16]
}

// sameRecipient errs towards yes: the account that Messages will use is not
// known, and a wrong no sends twice.
func sameRecipient(a, b *ticket.Contents) bool {
	if a.Group != "" {
		return groupID(a) == groupID(b)
	}
	return handle.MayMatch(person(a), person(b))
}

// person returns the zero Handle for a group.
func person(t *ticket.Contents) handle.Handle {
	h, _ := handle.Parse(t.To)
	return h
}

// groupID leaves out the GUID's service, which does not tell groups apart.
func groupID(t *ticket.Contents) string {
	_, id, _ := strings.Cut(t.Group, ";+;")
	return id
}
