package reader

import (
	"time"

	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// A news is what a wanted row has to tell a watch of one conversation, or of all.
type news struct {
	row     store.Arrival
	isEvent bool
	old     bool
	stale   bool // it was not fresh when it was passed
	changed bool // the row has come before

	wait     time.Duration // for how long from its sighting the row may yet tell more
	unplaced bool          // it is in no chat yet
	likely   bool          // and nothing rules out that it will be in the conversation's

	message  find.Row     // the row itself, or the one that it reacts to
	reaction *reactionRow // if the row is one
}

func newsOf(v find.View, c *who.Conversation, row store.Arrival) news {
	n := news{row: row}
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
	if n.unplaced = len(place.Chats) == 0; n.unplaced {
		if n.likely = c == nil || v.MayJoin(row.ID, c); n.likely {
			n.wait = joinWait
		}
	}
	var held bool
	if n.message.Chat, held = place.ChatIn(c); !held {
		return n
	}
	n.message.FullRow, _ = v.FullRow(id)
	n.isEvent = n.reaction != nil || n.message.IsMessage && !v.IsEcho(n.message)
	switch {
	case !n.isEvent, n.reaction != nil:
	case v.AwaitsFile(n.message.Row):
		n.wait = joinWait
	case v.IsFromSelf(n.message):
		n.wait = max(n.wait, echoWait)
	}
	return n
}

func (n news) event(v find.View) Event {
	e := Event{Changed: n.changed}
	if n.reaction != nil {
		e.Message, e.Reaction = Message{GUID: n.reaction.target, Chat: n.message.Chat.GUID}, &n.reaction.Reaction
	}
	if n.message.IsMessage { // it is not if it has been deleted
		e.Message = presentMessage(v, n.message)
	}
	e.Message.Reactions = reactionsTo(v, e.Message.GUID)[e.Message.GUID]
	return e
}
