package main

import (
	"context"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader"
)

func isGroup(guid string) bool { return strings.Contains(guid, ";+;") }

func isDirect(guid string) bool { return strings.Contains(guid, ";-;") }

func chatTarget(guid string) reader.Target {
	if isGroup(guid) {
		return reader.Target{Group: guid}
	}
	return reader.Target{Chat: guid}
}

// Recipient is the sending tools' directory. It is the book's, but also takes the guid of
// a chat with one person, and refuses a group that the history does not have: a script
// cannot start one.
func (m *messages) Recipient(ctx context.Context, typed string) (confirm.Recipient, error) {
	if isDirect(typed) {
		return m.whoIsIn(ctx, typed)
	}
	r, err := m.book.Recipient(ctx, typed)
	if err == nil && r.Group != "" {
		return m.whoIsIn(ctx, r.Group)
	}
	return r, err
}

// OtherAddresses lets the sending tools tell a retry that goes to another address.
func (m *messages) OtherAddresses(ctx context.Context, address string) ([]string, error) {
	return m.book.OtherAddresses(ctx, address)
}

// whoIsIn returns whom a chat is with, since its guid means nothing to a person. Beside
// an error it returns just the guid.
func (m *messages) whoIsIn(ctx context.Context, guid string) (confirm.Recipient, error) {
	chat, err := m.history.Resolve(ctx, chatTarget(guid))
	names := m.names(ctx)
	if !chat.Group && len(chat.Participants) == 1 {
		return confirm.Recipient{Name: names.of(chat.Participants[0]), To: chat.Participants[0]}, nil
	}
	r := confirm.Recipient{Name: chat.Name, Group: guid}
	for _, address := range chat.Participants {
		r.Members = append(r.Members, names.beside(address))
	}
	return r, err
}

func (m *messages) recipientOf(ctx context.Context, e outbox.Entry) confirm.Recipient {
	if e.Group == "" {
		return confirm.Recipient{Name: m.names(ctx).of(e.To), To: e.To}
	}
	r, _ := m.whoIsIn(ctx, e.Group) // the guid will do
	return r
}

// addressOf returns the address of one person, for an argument that takes no group.
func (m *messages) addressOf(ctx context.Context, argument, typed string) (string, error) {
	r, err := m.book.Recipient(ctx, typed)
	if err == nil && r.To == "" {
		err = refuse(codeInvalidInput, "In "+argument+", give a person and not a group.")
	}
	return r.To, err
}
