package reader

import (
	"time"

	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/mark"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// A scope is what sets Watch and Replies apart: which rows are events.
type scope interface {
	// start returns where to begin without a mark.
	start(_ find.View, now time.Time) mark.Progress

	// conversation returns whose rows count, or nil for everybody's.
	conversation(find.View) (*who.Conversation, error)

	// inOrderOfDate reports that rows whose ids mean nothing come by date, and not by id.
	inOrderOfDate() bool

	// mayTake reports whether a row can be an event, wherever it belongs.
	mayTake(store.Arrival, mark.Progress) bool

	// take returns the event, as the scope shows it, for news of its conversation.
	take(find.View, news, mark.Progress) (_ Event, ok bool)
}

// A conversationScope takes all that is new in one conversation, or in all.
type conversationScope struct{ target *who.Target }

func (conversationScope) start(v find.View, now time.Time) mark.Progress { return endOf(v, now) }

func (s conversationScope) conversation(v find.View) (*who.Conversation, error) {
	return unambiguous(v, s.target)
}

func (conversationScope) inOrderOfDate() bool { return false }

func (conversationScope) mayTake(store.Arrival, mark.Progress) bool { return true }

func (s conversationScope) take(v find.View, n news, _ mark.Progress) (Event, bool) {
	if s.target != nil && n.message.Chat.ID == 0 { // a page would not show it either
		return Event{}, false
	}
	e := n.event(v)
	e.Old = n.old
	return e, true
}
