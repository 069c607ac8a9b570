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
	heldUntil time.Time // if not zero, the next row has no chat yet, and may wait until then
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
		n := newsOf(v, row)
		if ends := seen.waitEnds(row.ID); len(n.place.Chats) == 0 && now.Before(ends) {
			b.more, b.heldUntil = false, ends
			break
		}
		old := b.reached.isOld(row)
		b.reached = b.reached.pass(row)
		if e, ok := n.event(v, c); ok {
			e.Old, e.Mark = old, b.reached.mark()
			b.events = append(b.events, e)
		}
	}
	return b
}

// A news is what a wanted row has to tell, and where.
type news struct {
	message  int64        // the row itself, or the one that it reacts to; 0 if that is missing
	reaction *reactionRow // if the row is one
	place    who.Place
}

func newsOf(v find.View, row store.Arrival) news {
	n := news{message: row.ID, place: v.Place(row.ID)}
	if !row.Reacts {
		return n
	}
	if stored, ok := v.Reaction(row.ID); ok {
		r := parseReaction(stored)
		n.message, n.reaction = v.RowID(r.target), &r
	}
	// The event shows the message, so the message's chat decides who gets it.
	if place := v.Place(n.message); len(place.Chats) > 0 {
		n.place = place
	}
	return n
}

// event shows the news, if it is for a conversation.
func (n news) event(v find.View, c *who.Conversation) (e Event, ok bool) {
	chat, held := n.place.ChatIn(c)
	if !held || c != nil && chat.ID == 0 {
		return e, false
	}
	if n.reaction != nil {
		e.Message, e.Reaction = Message{GUID: n.reaction.target, Chat: chat.GUID}, &n.reaction.Reaction
	}
	row, found := v.FullRow(n.message)
	if found = found && row.IsMessage; found {
		e.Message = presentMessage(v, find.Row{FullRow: row, Chat: chat})
	}
	e.Message.Reactions = reactionsTo(v, e.Message.GUID)[e.Message.GUID]
	return e, found || n.reaction != nil
}
