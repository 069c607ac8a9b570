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

// A Reaction is a tapback or a sticker on a message, or a vote in a poll.
type Reaction struct {
	Kind   string `json:"kind"`             // love, like, dislike, laugh, emphasis, question, sticker, vote, or the emoji
	Sender string `json:"sender,omitempty"` // empty for the owner
}

// LogValue keeps the sender and what they said out of slog.
func (r Reaction) LogValue() slog.Value { return slog.GroupValue(slog.Bool("from_me", r.Sender == "")) }

// A reactionRow adds a reaction, or removes one.
type reactionRow struct {
	Reaction
	typ     int // the associated_message_type that adds it
	removes bool
	target  string // the message's GUID
	part    string // of a message with several, such as a text and a picture
}

func parseReaction(row store.Reaction) reactionRow {
	r := reactionRow{typ: row.Type}
	switch row.Type {
	case chatdb.PlacedSticker:
		r.Kind = "sticker"
	case chatdb.Vote:
		r.Kind = "vote"
	default:
		if r.removes = row.Type >= chatdb.TapbackRemoved; r.removes {
			r.typ -= chatdb.TapbackRemoved - chatdb.TapbackAdded
		}
		if r.Kind = chatdb.Tapbacks[r.typ-chatdb.TapbackAdded]; r.typ == chatdb.TapbackAdded+chatdb.EmojiTapback {
			r.Kind = cmp.Or(row.Emoji, r.Kind)
		}
	}
	if !row.FromMe {
		r.Sender = cmp.Or(row.Address, unknown)
	}
	// A reference is "p:<part>/<guid>", "bp:<guid>" or the bare GUID.
	r.part, r.target = "p:0", strings.TrimPrefix(row.Reference, "bp:")
	if part, guid, ok := strings.Cut(row.Reference, "/"); ok && strings.HasPrefix(part, "p:") {
		r.part, r.target = part, guid
	}
	return r
}

func (r reactionRow) isTapback() bool { return r.typ != chatdb.PlacedSticker && r.typ != chatdb.Vote }

// ends reports whether r takes an earlier reaction's place, or removes it. On each
// part a sender has at most one tapback and one vote, and any number of stickers.
func (r reactionRow) ends(old reactionRow) bool {
	switch {
	case old.part != r.part, old.Sender != r.Sender && !who.Stored(old.Sender).Matches(who.Stored(r.Sender), 0):
		return false
	case r.removes: // the removal of an emoji need not say which
		return old.typ == r.typ && (old.Kind == r.Kind || r.Kind == chatdb.Tapbacks[chatdb.EmojiTapback])
	}
	return old.isTapback() && r.isTapback() || old.typ == chatdb.Vote && r.typ == chatdb.Vote
}

// reactionsTo returns the reactions that stand on some messages, by GUID.
func reactionsTo(v find.View, guids ...string) map[string][]Reaction {
	standing := map[string][]reactionRow{}
	for _, row := range v.ReactionsTo(guids) {
		r := parseReaction(row)
		if standing[r.target] = slices.DeleteFunc(standing[r.target], r.ends); !r.removes {
			standing[r.target] = append(standing[r.target], r)
		}
	}
	reactions := map[string][]Reaction{}
	for guid, rows := range standing {
		for _, r := range rows {
			reactions[guid] = append(reactions[guid], r.Reaction)
		}
	}
	return reactions
}
