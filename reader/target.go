package reader

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// A Target names a conversation. Set one field.
type Target struct {
	To    string // a phone number or email address, as typed
	Group string // or a group chat's GUID, of at most 320 bytes
	Chat  string // or any chat's GUID, as in Chat.GUID and Message.Chat
}

// LogValue keeps the address out of slog.
func (t Target) LogValue() slog.Value { return slog.GroupValue(slog.Bool("group", t.Group != "")) }

// maxChatGUID leaves room for the longest address and its service.
const maxChatGUID = 1024

var errNoTarget = badArgument("name exactly one of a person, a group and a chat")

func (t Target) parse() (who.Target, error) {
	switch t {
	case Target{}:
	case Target{To: t.To}:
		return parsePerson(t.To)
	case Target{Group: t.Group}:
		return who.Target{Group: t.Group}, checkGUID("group", t.Group, chatdb.MaxGUID)
	case Target{Chat: t.Chat}:
		return who.Target{Chat: t.Chat}, checkGUID("chat", t.Chat, maxChatGUID)
	}
	return who.Target{}, errNoTarget
}

// parseOptional returns nil for the zero Target.
func (t Target) parseOptional() (*who.Target, error) {
	if t == (Target{}) {
		return nil, nil
	}
	parsed, err := t.parse()
	return &parsed, err
}

func parsePerson(typed string) (who.Target, error) {
	to, err := handle.Parse(typed)
	if err != nil {
		return who.Target{}, fmt.Errorf("%w: %w", ErrBadArgument, err)
	}
	return who.Target{To: who.Address{Handle: to}}, nil
}

func checkGUID(of, guid string, limit int) error {
	if len(guid) > limit {
		return badArgument(fmt.Sprintf("the %s's GUID is over %d bytes: give one from the list of chats", of, limit))
	}
	return nil
}

// unambiguous returns a target's conversation, unless its address could be
// different people. For no target it returns nil, which stands for all.
func unambiguous(v find.View, t *who.Target) (*who.Conversation, error) {
	if t == nil {
		return nil, nil
	}
	c := v.Conversation(*t)
	if c.Choices != nil {
		return nil, &AmbiguousError{slices.Clone(c.Choices)}
	}
	return c, nil
}

// existing is like unambiguous, but also refuses a conversation without a chat.
func existing(v find.View, t *who.Target) (*who.Conversation, error) {
	c, err := unambiguous(v, t)
	if c != nil && len(c.Chats) == 0 {
		return nil, ErrNoChat
	}
	return c, err
}
