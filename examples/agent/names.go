package main

import (
	"context"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader"
)

// names puts names beside the addresses of one result or card. It looks each address up
// once, and gives no name while Contacts cannot be read.
type names struct{ of func(address string) string }

func (m *messages) names(ctx context.Context) names {
	known := map[string]string{"": ""}
	return names{func(address string) string {
		if _, ok := known[address]; !ok {
			known[address], _ = m.book.Named(ctx, address)
		}
		return known[address]
	}}
}

func (n names) beside(address string) string {
	if name := n.of(address); name != "" {
		return name + " (" + address + ")"
	}
	return address
}

type namedChat struct {
	reader.Chat
	Names map[string]string `json:"names,omitempty"` // of the participants, by address
}

func (n names) chat(c reader.Chat) namedChat {
	named := namedChat{c, map[string]string{}}
	for _, address := range c.Participants {
		if name := n.of(address); name != "" {
			named.Names[address] = name
		}
	}
	return named
}

type namedReaction struct {
	reader.Reaction
	SenderName string `json:"sender_name,omitempty"`
}

func (n names) reaction(r reader.Reaction) namedReaction { return namedReaction{r, n.of(r.Sender)} }

type namedMessage struct {
	reader.Message
	SenderName string          `json:"sender_name,omitempty"`
	Reactions  []namedReaction `json:"reactions,omitempty"`
	Status     confirm.Status  `json:"status,omitempty"` // of an outgoing message
}

func (n names) message(m reader.Message) namedMessage {
	return namedMessage{m, n.of(m.Sender), each(m.Reactions, n.reaction), m.Status()}
}

// each never returns nil, so that an empty list is [] in JSON.
func each[From, To any](all []From, f func(From) To) []To {
	converted := make([]To, len(all))
	for i, one := range all {
		converted[i] = f(one)
	}
	return converted
}
