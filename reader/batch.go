package reader

import (
	"time"

	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// batchRows bounds the memory of a watch, and how long it holds a snapshot.
const batchRows = 256

// A batch is the events of a run of new rows.
type batch struct {
	events    []Event
	reached   progress
	more      bool      // further rows may be ready at once
	heldUntil time.Time // if not zero, the next row is not complete yet, and may wait until then
}

// nextBatch returns the next events of a conversation, or for nil of all.
func nextBatch(v find.View, c *who.Conversation, from progress, seen sightings, now time.Time) batch {
	var chats []int64
	if c != nil {
		chats = c.ChatIDs()
	}
	rows := v.Arrivals(chats, from.id, batchRows)
	b := batch{reached: from, more: len(rows) == batchRows}
	for _, row := range rows {
		if !row.Wanted || b.reached.hasPassed(row) {
			b.reached = b.reached.pass(row)
			continue
		}
		n := newsOf(v, c, row)
		if ends := seen.of(row.ID).Add(n.wait); n.wait > 0 && now.Before(ends) {
			b.more, b.heldUntil = false, ends
			break
		}
		old := b.reached.isOld(row)
		b.reached = b.reached.pass(row)
		if n.isEvent {
			e := n.event(v)
			e.Old, e.Mark = old, b.reached.mark()
			b.events = append(b.events, e)
		}
	}
	return b
}

// A news is what a wanted row has to tell a watch.
type news struct {
	isEvent bool
	wait    time.Duration // for how long from its sighting the row may yet tell more

	message  find.Row     // the row itself, or the one that it reacts to
	reaction *reactionRow // if the row is one
}

func newsOf(v find.View, c *who.Conversation, row store.Arrival) (n news) {
	id, place := row.ID, v.Place(row.ID)
	if row.Reacts {
		if stored, ok := v.Reaction(row.ID); ok {
			n.reaction = new(parseReaction(stored))
			id = v.RowID(n.reaction.target)
		}
		// The event shows the message, so the message's chat decides who gets it.
		if ofMessage := v.Place(id); len(ofMessage.Chats) > 0 {
			place = ofMessage
		}
	}
	if len(place.Chats) == 0 {
		n.wait = joinWait
	}
	var held bool
	if n.message.Chat, held = place.ChatIn(c); !held || c != nil && n.message.Chat.ID == 0 {
		return n
	}
	n.message.FullRow, _ = v.FullRow(id)
	n.isEvent = n.reaction != nil || n.message.IsMessage && !v.IsEcho(n.message)
	if n.isEvent && n.reaction == nil && v.IsFromSelf(n.message) {
		n.wait = max(n.wait, echoWait)
	}
	return n
}

func (n news) event(v find.View) (e Event) {
	if n.reaction != nil {
		e.Message, e.Reaction = Message{GUID: n.reaction.target, Chat: n.message.Chat.GUID}, &n.reaction.Reaction
	}
	if n.message.IsMessage { // it is not if it has been deleted
		e.Message = presentMessage(v, n.message)
	}
	e.Message.Reactions = reactionsTo(v, e.Message.GUID)[e.Message.GUID]
	return e
}
