package find

import (
	"cmp"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// fallbackDays is for how long after iMessage has worked an SMS or RCS of the
// owner's is taken for a fallback, and so says nothing of the other phone.
const fallbackDays = 30

// Evidence returns the newest message that shows by which service a person can be
// reached: one received, an iMessage that was delivered, or an SMS or RCS that was
// sent and was no fallback.
func (v View) Evidence(s Scope) (_ Row, ok bool) {
	sure, ok := v.Newest(s, store.Arrived)
	text, found := v.NewestAfter(s, store.SentText, sure)
	if !found {
		return sure, ok
	}
	date := chatdb.Time(text.At.Date)
	if _, isFallback := v.Newest(s, store.ArrivedIMessage, chatdb.Spans(date.AddDate(0, 0, -fallbackDays), date)...); isFallback {
		return sure, ok // and so are the older ones since then
	}
	return text, true
}

// LastWorked returns the date of a conversation's [View.Evidence], or zero.
func (v View) LastWorked(c *who.Conversation) time.Time {
	known := v.memo().lastWorked
	if _, ok := known[c]; !ok {
		evidence, _ := v.Evidence(Whole(c))
		known[c] = chatdb.Time(evidence.At.Date)
	}
	return known[c]
}

// NewestAfter is like [View.Newest] for the rows after one, which may be zero for none.
func (v View) NewestAfter(s Scope, kind store.Kind, after Row) (_ Row, ok bool) {
	if after.ID == 0 {
		return v.Newest(s, kind)
	}
	row, ok := v.Newest(s, kind, chatdb.Span{First: after.At.Date, Last: store.Latest.Date})
	return row, ok && row.At.Compare(after.At) > 0
}

// SendsBy returns the row's service as a sender knows it. A message by satellite,
// say, is an iMessage under another name.
func (r Row) SendsBy() string { return cmp.Or(chatdb.Service(r.Service), chatdb.IMessage) }
