package reader

import (
	"context"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// A Filter selects messages. A zero field selects all.
type Filter struct {
	Target Target

	// Words must all occur in a message's text or subject, in any order, also as
	// parts of longer words. Case, accents and the curl of quotes do not matter,
	// and no character has a special meaning. It has at most 4,096 bytes.
	Words string

	Since, Until time.Time // dated Since or later, and before Until
	Unread       bool

	Limit  int    // at most 1,000; 0 means 50
	Before Cursor // an earlier page's Older
}

// LogValue keeps the words and the address out of slog.
func (f Filter) LogValue() slog.Value {
	return slog.GroupValue(slog.Bool("target", f.Target != Target{}), slog.Bool("words", f.Words != ""),
		slog.Bool("unread", f.Unread), slog.Int("limit", f.Limit))
}

// Search returns the latest messages that f selects. It lets go of the history
// every few hundredths of a second, so that it holds up neither Messages nor
// other calls.
//
// A Target that has no chat is [ErrNoChat]. So is a person who is only in
// groups. Without a Target the page has no Chat, and each message names its own.
func (r *Reader) Search(ctx context.Context, f Filter) (Page, error) {
	q, err := f.parse()
	if err != nil {
		return Page{}, err
	}
	return q.run(ctx, r.browsing)
}

func (f Filter) parse() (q search, err error) {
	if q.target, err = f.Target.parseOptional(); err != nil {
		return q, err
	}
	if q.words, err = parseWords(f.Words); err != nil {
		return q, err
	}
	if q.limit, err = checkLimit(f.Limit); err != nil {
		return q, err
	}
	if !f.Until.IsZero() && f.Until.Before(f.Since) {
		return q, badArgument("the span ends before it begins: swap its two times")
	}
	q.unread, q.spans = f.Unread, chatdb.SpansBetween(f.Since, f.Until)
	q.before, err = f.Before.parse()
	return q, err
}
