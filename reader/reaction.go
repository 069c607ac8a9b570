package reader

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/chatdb"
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

const (
	// addsReaction and isTapback follow chatdb.TapbackAdded and TapbackRemoved.
	addsReaction = `({message.associated_message_type} BETWEEN 2000 AND 2007)`
	isTapback    = `(+{message.associated_message_type} BETWEEN 2000 AND 2007 OR +{message.associated_message_type} BETWEEN 3000 AND 3007)`

	selectTapbacks = `
		SELECT {message.associated_message_type}, ifnull({message.associated_message_guid}, ''),
			ifnull({message.associated_message_emoji}, ''), message.is_from_me IS TRUE, ` + sender + `
		FROM message WHERE ` + isTapback + ` AND NOT ` + isDeleted + ` AND `
)

func scanTapback(rows *sql.Rows) (t tapback, err error) {
	var (
		typ        int
		ref, emoji string
		fromMe     bool
	)
	if err := rows.Scan(&typ, &ref, &emoji, &fromMe, &t.Sender); err != nil {
		return t, err
	}
	if t.code = typ - chatdb.TapbackAdded; typ >= chatdb.TapbackRemoved {
		t.code, t.removes = typ-chatdb.TapbackRemoved, true
	}
	if t.Kind = chatdb.Tapbacks[t.code]; t.code == chatdb.EmojiTapback {
		t.Kind = cmp.Or(emoji, t.Kind)
	}
	if t.Sender = cmp.Or(t.Sender, unknown); fromMe {
		t.Sender = ""
	}
	// A reference is "p:<part>/<guid>", "bp:<guid>" or the bare GUID.
	t.part, t.target = "p:0", strings.TrimPrefix(ref, "bp:")
	if part, guid, ok := strings.Cut(ref, "/"); ok && strings.HasPrefix(part, "p:") {
		t.part, t.target = part, guid
	}
	return t, nil
}

// applyTo returns the tapbacks that stand on a message after t. A sender has at
// most one on each part.
func (t tapback) applyTo(standing []tapback) []tapback {
	from := storedAddress(t.Sender)
	standing = slices.DeleteFunc(standing, func(old tapback) bool {
		// The removal of an emoji need not say which.
		sameKind := old.Kind == t.Kind || old.code == t.code && t.Kind == chatdb.Tapbacks[t.code]
		sameSender := old.Sender == t.Sender || from.matches(storedAddress(old.Sender), 0)
		return old.part == t.part && sameSender && (sameKind || !t.removes)
	})
	if t.removes {
		return standing
	}
	return append(standing, t)
}

// addReactions gives each message the reactions that stand on it.
func (s *session) addReactions(ctx context.Context, messages []*Message) error {
	if len(messages) == 0 || !s.schema.has("message.associated_message_guid") {
		return nil
	}
	prefixes, err := s.referencePrefixes(ctx)
	if err != nil {
		return err
	}
	var guids []string
	for _, m := range messages {
		guids = append(guids, m.GUID)
	}
	list, err := json.Marshal(guids)
	if err != nil {
		return err
	}
	standing := map[string][]tapback{}
	rows, err := s.query(ctx, selectTapbacks+`message.associated_message_guid IN (
			SELECT prefix.value || guid.value FROM json_each(?) prefix, json_each(?) guid)
		ORDER BY +message.date, +message.ROWID`, prefixes, string(list))
	err = each(rows, err, func(rows *sql.Rows) error {
		t, err := scanTapback(rows)
		standing[t.target] = t.applyTo(standing[t.target])
		return err
	})
	for _, m := range messages {
		for _, t := range standing[m.GUID] {
			m.Reactions = append(m.Reactions, t.Reaction)
		}
	}
	return err
}

// referencePrefixes returns, as a JSON array, all that tapbacks in this history
// have before a message's GUID. An index finds a reference only by its start.
func (s *session) referencePrefixes(ctx context.Context) (_ string, err error) {
	if s.memo.referencePrefixes == "" {
		// Each step jumps to the first reference after those of the last prefix: "0" sorts just after "/".
		s.memo.referencePrefixes, err = value[string](ctx, s, `
			WITH RECURSIVE part(prefix) AS (
				VALUES ('p:')
				UNION ALL
				SELECT (SELECT substr(ref, 1, instr(ref, '/')) FROM (SELECT associated_message_guid AS ref FROM message)
					WHERE ref >= rtrim(prefix, '/') || '0' AND ref < 'p;' AND instr(ref, '/') ORDER BY ref LIMIT 1)
				FROM part WHERE prefix NOT NULL LIMIT 256)
			SELECT json_group_array(prefix) FROM (
				SELECT prefix FROM part WHERE prefix != 'p:' UNION ALL VALUES ('bp:'), (''))`)
	}
	return s.memo.referencePrefixes, err
}
