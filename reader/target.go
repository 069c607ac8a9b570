package reader

import (
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// A Target names a conversation. Set one field.
type Target struct {
	To    string // a phone number or email address, as typed
	Group string // or a group chat's GUID, of at most 320 bytes
	Chat  string // or any chat's GUID, as in Chat.GUID and Message.Chat
}

// LogValue keeps the address out of slog.
func (t Target) LogValue() slog.Value { return slog.GroupValue(slog.Bool("group", t.Group != "")) }

// A target is a parsed Target. It has one of to, group and chat.
type target struct {
	to          address
	group, chat string

	// stored is set if the address comes from the history, where it may have been
	// used on an account. There is then nobody to ask who is meant.
	stored  bool
	account handle.CallingCode
}

// maxChatGUID leaves room for the longest address and its service.
const maxChatGUID = 1024

var errNoTarget = badArgument("name exactly one of a person, a group and a chat")

func (t Target) parse() (target, error) {
	switch t {
	case Target{}:
	case Target{To: t.To}:
		return parsePerson(t.To)
	case Target{Group: t.Group}:
		return target{group: t.Group}, checkGUID("group", t.Group, chatdb.MaxGUID)
	case Target{Chat: t.Chat}:
		return target{chat: t.Chat}, checkGUID("chat", t.Chat, maxChatGUID)
	}
	return target{}, errNoTarget
}

// parseOptional returns nil for the zero Target.
func (t Target) parseOptional() (*target, error) {
	if t == (Target{}) {
		return nil, nil
	}
	parsed, err := t.parse()
	return &parsed, err
}

func parsePerson(typed string) (target, error) {
	to, err := handle.Parse(typed)
	if err != nil {
		return target{}, fmt.Errorf("%w: %w", ErrBadArgument, err)
	}
	return target{to: address{handle: to}}, nil
}

func checkGUID(of, guid string, limit int) error {
	if len(guid) > limit {
		return badArgument(fmt.Sprintf("the %s's GUID is over %d bytes: give one from the list of chats", of, limit))
	}
	return nil
}
