package reader

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// A Reaction is a tapback on a message.
type Reaction struct {
	Kind   string `json:"kind"`             // love, like, dislike, laugh, emphasis, question, sticker, or the emoji
	Sender string `json:"sender,omitempty"` // empty for the owner
}

// LogValue keeps the sender and what they said out of slog.
func (r Reaction) LogValue() slog.Value { return slog.GroupValue(slog.Bool("from_me", r.Sender == "")) }

// A tapback is a row that adds a reaction, or removes one.
type tapback struct {
	Reaction
	code    int // among chatdb.Tapbacks
	removes bool
	target  string // the message's GUID
	part    string // of a message with several, such as a text and a picture
}

func tapbackOf(row store.Reaction) (t tapback) {
	if t.code = row.Type - chatdb.TapbackAdded; row.Type >= chatdb.TapbackRemoved {
		t.code, t.removes = row.Type-chatdb.TapbackRemoved, true
	}
	if t.Kind = chatdb.Tapbacks[t.code]; t.code == chatdb.EmojiTapback {
		t.Kind = cmp.Or(row.Emoji, t.Kind)
	}
	if !row.FromMe {
		t.Sender = cmp.Or(row.Address, unknown)
	}
	// A reference is "p:<part>/<guid>", "bp:<guid>" or the bare GUID.
	t.part, t.target = "p:0", strings.TrimPrefix(row.Reference, "bp:")
	if part, guid, ok := strings.Cut(row.Reference, "/"); ok && strings.HasPrefix(part, "p:") {
		t.part, t.target = part, guid
	}
	return t
}

// applyTo returns the tapbacks that stand on a message after t. A sender has at
// most one on each part.
func (t tapback) applyTo(standing []tapback) []tapback {
	from := who.Stored(t.Sender)
	standing = slices.DeleteFunc(standing, func(old tapback) bool {
		// The removal of an emoji need not say which.
		sameKind := old.Kind == t.Kind || old.code == t.code && t.Kind == chatdb.Tapbacks[t.code]
		sameSender := old.Sender == t.Sender || from.Matches(who.Stored(old.Sender), 0)
		return old.part == t.part && sameSender && (sameKind || !t.removes)
	})
	if t.removes {
		return standing
	}
	return append(standing, t)
}

// reactionsTo returns the reactions that stand on some messages, by GUID.
func reactionsTo(v find.View, guids ...string) map[string][]Reaction {
	standing := map[string][]tapback{}
	for _, row := range v.ReactionsTo(guids) {
		t := tapbackOf(row)
		standing[t.target] = t.applyTo(standing[t.target])
	}
	reactions := map[string][]Reaction{}
	for guid, tapbacks := range standing {
		for _, t := range tapbacks {
			reactions[guid] = append(reactions[guid], t.Reaction)
		}
	}
	return reactions
}
