package confirm

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/ticket"
)

// ErrAmbiguousRecipient is wrapped by a [History] when the recipient matches
// two different stored numbers, such as one national number in two countries.
var ErrAmbiguousRecipient = errors.New("the recipient matches two different numbers: give the number with + and its country code")

// A History is the record that Messages keeps. Package reader implements it,
// and messagestest.TestHistory checks other implementations.
//
// When access is denied, its errors wrap [io/fs.ErrPermission].
type History interface {
	// Baseline returns the id of the newest row, or 0 if there is none.
	Baseline(ctx context.Context) (int64, error)

	// Outgoing returns, once each, the rows that q selects, as they are now.
	Outgoing(ctx context.Context, q Query) ([]Row, error)
}

// A Query selects the rows that may come from one send. Such a row
//
//   - has an id above After, and is an outgoing message, not a tapback or an event;
//   - is in Group, or in a direct chat whose only participant matches To;
//   - is in Known, or else is dated From to Until and carries a piece by [Query.Match].
//
// A History that can look up a GUID finds a known row by that, whatever its id
// and chat. The check then follows the row through a restore, which renumbers it.
//
// A store that counts whole seconds rounds From down.
type Query struct {
	To          handle.Handle
	Group       string
	After       int64
	From, Until time.Time
	Known       []int64  // rows to return whatever their date and text
	KnownGUIDs  []string // the GUID of each row in Known, or "" if it had none

	pieces []ticket.Piece
}

// Match returns the pieces of the message that a row carries, given its body and
// the names of its attachments. A piece is the whole text, a [Half] of it, or a
// file. The numbers mean something only to the check: put them in [Row.Pieces].
// This way no text leaves the History.
//
// A text is sent as one bubble, so a row with several bubbles of text carries none.
// In body, U+FFFC stands between two bubbles, as it does where a file parts them.
func (q Query) Match(body string, files []string) []int {
	var digests []ticket.Digest
	for bubble := range strings.SplitSeq(body, chatdb.FilePlace) {
		if text := normalize(bubble); text != "" {
			digests = append(digests, ticket.TextDigest(text))
		}
	}
	if len(digests) > 1 {
		digests = nil
	}
	for _, name := range files {
		digests = append(digests, ticket.FileDigest(fileName(name)))
	}
	var carried []int
	for i, p := range q.pieces {
		if slices.Contains(digests, p.Digest) {
			carried = append(carried, i)
		}
	}
	return carried
}

// A Row is the state of one outgoing message in the history.
type Row struct {
	ID                          int64
	GUID, Service               string
	Date                        time.Time
	Sent, Delivered, Downgraded bool
	ErrorCode                   int   // 0: none
	Pieces                      []int // from [Query.Match]

	// The recipient's receipts. A History that cannot tell leaves all three zero.
	DeliveredAt, ReadAt time.Time
	NoReceipt           bool // marked delivered, although Messages recorded no time for it
}

// Status returns what becomes of a message for which r is the only row:
// NotDelivered if it has an error, or else Delivered or Sent as it is marked, or
// else Unconfirmed.
func (r Row) Status() Status {
	switch {
	case r.ErrorCode != 0:
		return NotDelivered
	case r.Delivered:
		return Delivered
	case r.Sent:
		return Sent
	}
	return Unconfirmed
}

// queryFor returns the next read of a send.
func queryFor(t *ticket.Contents) Query {
	q := Query{Group: t.Group, After: t.Baseline, pieces: t.Pieces}
	q.To, _ = handle.Parse(t.To) // checked when the ticket was made; zero for a group
	q.From, q.Until = t.Span()
	for _, r := range t.Rows {
		q.Known, q.KnownGUIDs = append(q.Known, r.ID), append(q.KnownGUIDs, r.GUID)
	}
	return q
}
