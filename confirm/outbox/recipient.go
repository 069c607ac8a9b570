package outbox

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/ticket"
)

// A recipient is a person or a group. The zero recipient is nobody.
type recipient struct {
	person handle.Handle
	group  string // its GUID without the service, which does not tell groups apart
}

func recipientOf(to, group string) recipient {
	person, _ := handle.Parse(to) // zero for a group
	_, id, _ := strings.Cut(group, ";+;")
	return recipient{person, id}
}

// mayBe errs towards yes: the account that Messages will use is not known, and
// a wrong no sends twice.
func (r recipient) mayBe(other recipient) bool {
	if r.group != "" {
		return r.group == other.group
	}
	return handle.MayMatch(r.person, other.person)
}

// key is the same for all spellings of a recipient, and for a few others too.
func (r recipient) key() []byte { return r.keyAfter(nil) }

// pieceKey is key for one piece of a message to the recipient.
func (r recipient) pieceKey(p ticket.Piece) []byte { return r.keyAfter(p.Digest[:]) }

func (r recipient) keyAfter(prefix []byte) []byte {
	sum := sha256.Sum256(slices.Concat(prefix, []byte(r.group+"\x00"+r.person.Key())))
	return sum[:16]
}

// An aliaser is a History that knows a recipient's other names: a person's other
// addresses, or the GUIDs of a group's other chats. A *reader.Reader is one.
type aliaser interface {
	Aliases(context.Context, confirm.Message) ([]string, error)
}

// namesOf returns a ticket's recipient and its aliases. With an error, the
// aliases may be missing.
func (o *Outbox) namesOf(ctx context.Context, t *ticket.Contents) ([]recipient, error) {
	names := []recipient{recipientOf(t.To, t.Group)}
	history, ok := o.checker.History.(aliaser)
	if !ok {
		return names, nil
	}
	aliases, err := history.Aliases(ctx, confirm.Message{To: t.To, Group: t.Group})
	for _, alias := range aliases {
		if t.Group != "" {
			names = append(names, recipientOf("", alias))
		} else {
			names = append(names, recipientOf(alias, ""))
		}
	}
	return names, err
}
