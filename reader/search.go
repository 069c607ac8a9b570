package reader

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/fold"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// A Filter selects messages. A zero field selects all.
type Filter struct {
	Target Target

	// From is a phone number or email address, as typed: only what that person wrote,
	// in groups too. A number that matches different stored ones is an [*AmbiguousError].
	From string

	// Words must all occur in a message's text, subject or transcript, in any order, also
	// as parts of longer words. Case, accents, the curl of quotes, ligatures and forms
	// such as "…" do not matter, and no character has a special meaning. It has at
	// most 4,096 bytes.
	Words string

	Since, Until time.Time // dated Since or later, and before Until
	Unread       bool

	Limit  int    // at most 1,000; 0 means 50
	Before Cursor // an earlier page's Older
}

// LogValue keeps the words and the addresses out of slog.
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
	return read(ctx, r, r.browsing, q.run)
}

// A search is a parsed Filter. Every page is the result of one.
type search struct {
	target *who.Target  // nil: all conversations
	from   *who.Address // nil: anyone
	filter store.Filter
	unread bool
	limit  int
}

func (f Filter) parse() (q search, err error) {
	if q.target, err = f.Target.parseOptional(); err != nil {
		return q, err
	}
	if f.From != "" {
		sender, err := parsePerson(f.From)
		if err != nil {
			return q, err
		}
		q.from = &sender.To
	}
	words, err := parseWords(f.Words)
	if err != nil {
		return q, err
	}
	if q.limit, err = checkLimit(f.Limit); err != nil {
		return q, err
	}
	if !f.Until.IsZero() && f.Until.Before(f.Since) {
		return q, badArgument("the span ends before it begins: swap its two times")
	}
	before, err := f.Before.parse()
	q.filter = store.Filter{Kind: store.Messages, Words: words, Spans: chatdb.SpansBetween(f.Since, f.Until), Before: &before}
	q.unread = f.Unread
	return q, err
}

const maxWordsBytes = 4096

func parseWords(typed string) (fold.Words, error) {
	switch {
	case len(typed) > maxWordsBytes:
		return nil, badArgument(fmt.Sprintf("the words are over %d bytes: search for a few of them", maxWordsBytes))
	case !utf8.ValidString(typed) || strings.ContainsRune(typed, 0):
		return nil, badArgument("the words are not text: give them in UTF-8, without a NUL")
	}
	words := fold.WordsOf(typed)
	if len(words) == 0 && strings.TrimSpace(typed) != "" {
		return nil, badArgument("the words are only accents or invisible marks: add a letter, or search without words")
	}
	return words, nil
}

func (q search) run(v find.View) (Page, error) {
	c, err := existing(v, q.target)
	if err != nil {
		return Page{}, err
	}
	if q.from != nil {
		handles, choices := v.Sender(*q.from)
		if choices != nil {
			return Page{}, &AmbiguousError{choices}
		}
		q.filter.Senders = append([]int64{}, handles...) // not nil, even for a stranger
	}
	page := q.page(v, c)
	if c == nil {
		return page, nil
	}
	page.Chat = presentChat(v, v.Summarize(find.Whole(c)), q.target.Chat)
	if !slices.Equal(c.ChatIDs(), v.Conversation(*q.target).ChatIDs()) {
		return q.run(v) // during a pause the conversation got other chats
	}
	return page, nil
}

func (q search) page(v find.View, c *who.Conversation) Page {
	rows := v.Rows
	if q.unread {
		rows = v.UnreadRows
	}
	page := Page{Messages: []Message{}}
	var oldest store.Position
	for row := range rows(find.Whole(c), q.filter) {
		if len(page.Messages) == q.limit {
			page.Older = cursorAt(oldest)
			break
		}
		page.Messages, oldest = append(page.Messages, presentMessage(v, row)), row.At
	}
	slices.Reverse(page.Messages)
	slices.SortStableFunc(page.Messages, func(a, b Message) int { return a.Date.Compare(b.Date) }) // see find.Row.At
	var guids []string
	for _, m := range page.Messages {
		guids = append(guids, m.GUID)
	}
	reactions := reactionsTo(v, guids...)
	for i, m := range page.Messages {
		page.Messages[i].Reactions = reactions[m.GUID]
	}
	return page
}
