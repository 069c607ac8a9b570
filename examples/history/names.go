package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
)

// A mac is what the commands read: the history, and Contacts for names.
type mac struct {
	*reader.Reader
	book   *contacts.Book
	stderr io.Writer
	warned bool // that Contacts cannot be read
}

// lookUp replaces a name in *to with an address, or with a GUID in *group, and
// tells the person which. If group is nil, only a person will do.
func (m *mac) lookUp(ctx context.Context, to, group *string) error {
	if _, parseErr := handle.Parse(*to); *to == "" || parseErr == nil {
		return nil
	}
	r, err := m.book.Recipient(ctx, *to)
	switch {
	case errors.Is(err, contacts.ErrUnknownName):
		return usageError{err}
	case err != nil:
		return cli.WithChoices(err)
	case r.Group != "" && (group == nil || *group != ""):
		return usageError{errors.New("that name is a group's, and a person's is needed here")}
	case r.Group != "":
		*group = r.Group
	}
	fmt.Fprintf(m.stderr, "history: %s is %s\n", cli.Printable(*to), cli.Describe(r))
	*to = r.To
	return nil
}

// name returns whose an address is, or else the address.
func (m *mac) name(ctx context.Context, address string) string {
	name, err := m.book.Named(ctx, address)
	if err != nil && !m.warned && ctx.Err() == nil {
		m.warned = true
		fmt.Fprintln(m.stderr, "history: showing no names:", err)
	}
	return cmp.Or(name, address)
}

// namedChat and the methods below it return a copy with names in place of addresses.
func (m *mac) namedChat(ctx context.Context, c reader.Chat) reader.Chat {
	c.Participants = each(ctx, c.Participants, m.name)
	return c
}

func (m *mac) namedReaction(ctx context.Context, r reader.Reaction) reader.Reaction {
	r.Sender = m.name(ctx, r.Sender)
	return r
}

func (m *mac) namedMessage(ctx context.Context, message reader.Message) reader.Message {
	message.Sender, message.Reactions = m.name(ctx, message.Sender), each(ctx, message.Reactions, m.namedReaction)
	return message
}

func (m *mac) namedPage(ctx context.Context, p reader.Page) reader.Page {
	p.Chat, p.Messages = m.namedChat(ctx, p.Chat), each(ctx, p.Messages, m.namedMessage)
	return p
}

func (m *mac) namedEvent(ctx context.Context, e reader.Event) reader.Event {
	if e.Message = m.namedMessage(ctx, e.Message); e.Reaction != nil {
		e.Reaction = new(m.namedReaction(ctx, *e.Reaction))
	}
	return e
}

func each[T any](ctx context.Context, items []T, named func(context.Context, T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = named(ctx, items[i])
	}
	return items
}
