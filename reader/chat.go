package reader

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
)

// A Chat is a thread in Messages, with one person or a group. One conversation
// can have several: before macOS 26 a person has one for each service.
//
// A Chat from [Reader.Chats] describes that one chat. A Chat from any other call
// stands for its whole conversation, and has the conversation's LastActive,
// Service, Unread and Unanswered.
type Chat struct {
	GUID         string    `json:"guid"`
	Name         string    `json:"name,omitempty"` // of a group, if it has one
	Group        bool      `json:"group"`
	Participants []string  `json:"participants"`         // as stored, without the owner
	LastActive   time.Time `json:"last_active,omitzero"` // zero if it has no messages
	Service      string    `json:"service,omitempty"`    // of its newest message without an error
	Unread       int       `json:"unread,omitempty"`     // the number of its unread messages
	Junk         bool      `json:"junk,omitempty"`       // Messages has filed it as junk

	// Unanswered means that its newest message is incoming, and the owner has not
	// reacted to it.
	Unanswered bool `json:"unanswered,omitempty"`

	id int64
}

// LogValue keeps addresses and names out of slog.
func (c Chat) LogValue() slog.Value {
	return slog.GroupValue(slog.Bool("group", c.Group), slog.Int("participants", len(c.Participants)))
}

// Resolve returns the chat that t means, found as the check finds it. For a
// person that is the most recently active direct chat, and never a group:
// [Reader.FindChats] finds those.
//
// It returns [ErrNoChat] if there is none, and an [*AmbiguousError] for a
// number that matches different stored ones. Call it before a send to ask
// which is meant.
func (r *Reader) Resolve(ctx context.Context, t Target) (Chat, error) {
	target, err := t.parse()
	if err != nil {
		return Chat{}, err
	}
	return read(ctx, r, r.lookups, func(v find.View) (Chat, error) {
		c, err := existing(v, &target)
		if err != nil {
			return Chat{}, err
		}
		return presentChat(v, v.Summarize(find.Whole(c)), t.Chat), nil
	})
}

// presentChat shows a summary under the chat with this GUID if it has that one,
// or else under its most recently active.
func presentChat(v find.View, s find.Summary, guid string) Chat {
	face, name := s.Face, ""
	for _, chat := range s.Chats {
		if name = cmp.Or(name, chat.Name); chat.GUID == guid {
			face = chat
		}
	}
	good, _ := v.Newest(s.Scope, store.Good)
	return Chat{
		GUID: face.GUID, Name: cmp.Or(face.Name, name), Group: !face.Direct, Junk: face.Junk, Participants: v.Participants(face.Chat),
		LastActive: chatdb.Time(s.LastActive), Service: good.Service, Unread: len(v.Unread(s.Scope)),
		Unanswered: isUnanswered(v, s.Scope), id: face.ID,
	}
}

func isUnanswered(v find.View, s find.Scope) bool {
	newest, ok := v.Newest(s, store.PastMessages)
	return ok && !newest.FromMe &&
		!slices.ContainsFunc(reactionsTo(v, newest.GUID)[newest.GUID], func(r Reaction) bool { return r.Sender == "" })
}
