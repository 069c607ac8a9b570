package reader

import (
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// A Target names a person or a group, as a confirm.Message does. Set one field.
type Target struct {
	To    string // a phone number or email address, as typed
	Group string // or a group chat's GUID, of at most 320 bytes
}

// LogValue keeps the address out of slog.
func (t Target) LogValue() slog.Value { return slog.GroupValue(slog.Bool("group", t.Group != "")) }

// A target is a parsed Target. It has either to or group.
type target struct {
	to    address
	group string

	// stored is set if the address comes from the history, where it may have been
	// used on an account. There is then nobody to ask who is meant.
	stored  bool
	account handle.CallingCode
}

func (t Target) parse() (target, error) {
	switch {
	case (t.To == "") == (t.Group == ""):
		return target{}, badArgument("name exactly one of a person and a group")
	case len(t.Group) > chatdb.MaxGUID:
		return target{}, badArgument(fmt.Sprintf("the group's GUID is over %d bytes: give one from the list of chats", chatdb.MaxGUID))
	case t.Group != "":
		return target{group: t.Group}, nil
	}
	to, err := handle.Parse(t.To)
	if err != nil {
		return target{}, fmt.Errorf("%w: %w", ErrBadArgument, err)
	}
	return target{to: address{handle: to}}, nil
}
