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

// overlap reports whether two lists of names may be of one recipient.
func overlap(names, others []recipient) bool {
	return slices.ContainsFunc(names, func(name recipient) bool { return slices.ContainsFunc(others, name.mayBe) })
}

// key is the same for all spellings of a recipient, and for a few others too.
func (r recipient) key() []byte { return r.keyAfter(nil) }

// pieceKeys is key for each piece of a message to the recipient.
func (r recipient) pieceKeys(digests []ticket.Digest) (keys [][]byte) {
	for _, d := range digests {
		keys = append(keys, r.keyAfter(d[:]))
	}
	return keys
}

func (r recipient) keyAfter(prefix []byte) []byte {
	sum := sha256.Sum256(slices.Concat(prefix, []byte(r.group+"\x00"+r.person.Key())))
	return sum[:16]
}

// An aliaser is a History that knows a recipient's other names: a person's other
// addresses, or the GUIDs of a group's other chats. A *reader.Reader is one.
type aliaser interface {
	Aliases(context.Context, confirm.Message) ([]string, error)
}

// aliasesOf returns the aliases of m's recipient. If the history cannot tell, that
// stops no send: they are then those that an earlier entry has kept.
func (o *Outbox) aliasesOf(ctx context.Context, m confirm.Message) []string {
	history, ok := o.checker.History.(aliaser)
	if !ok {
		return nil
	}
	aliases, err := history.Aliases(ctx, confirm.Message{To: m.To, Group: m.Group})
	if err == nil {
		return aliases
	}
	for s, err := range o.selected(ctx, selection{recipient: recipientOf(m.To, m.Group), aliased: true}) {
		if err == nil && s.damage == nil {
			return s.aliases
		}
	}
	return nil
}

// namesOf returns a recipient under its own name, and then under each alias.
func namesOf(to, group string, aliases []string) []recipient {
	names := []recipient{recipientOf(to, group)}
	for _, alias := range aliases {
		if group != "" {
			names = append(names, recipientOf("", alias))
		} else {
			names = append(names, recipientOf(alias, ""))
		}
	}
	return names
}
