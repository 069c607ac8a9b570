package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/reader/contacts"
)

const (
	findContactName = "find_contact"

	maxPeople = 25
)

type contactArgs struct {
	Name string `json:"name" jsonschema:"a name, or the beginnings of its words"`
}

type foundContacts struct {
	Summary string   `json:"summary"`
	Choices []choice `json:"choices"` // what a send would take the name for
	People  []person `json:"people"`  // whose names begin like that
}

func (f foundContacts) LogValue() slog.Value {
	return slog.GroupValue(slog.Int("choices", len(f.Choices)), slog.Int("people", len(f.People)))
}

// A choice is a confirm.Recipient, and an address a contacts.Address, with keys for JSON.
type choice struct {
	Name    string   `json:"name,omitempty"`
	To      string   `json:"to,omitempty"`
	Group   string   `json:"group,omitempty"`
	Members []string `json:"members,omitempty"`
}

type address struct {
	Value string `json:"address"`
	Label string `json:"label,omitempty"`
}

type person struct {
	Name      string    `json:"name"`
	Addresses []address `json:"addresses"`
}

func (m *messages) contactTool() tool[contactArgs, foundContacts] {
	return tool[contactArgs, foundContacts]{
		name: findContactName, title: "Find a contact",
		description: "Get the choices for a name that another tool found ambiguous or unknown. " +
			"Ask the person which is meant, and never pick one yourself." + readingGuidance,
		describe: describeFind, run: m.findContact,
	}
}

func describeFind(_ context.Context, a contactArgs) (approval.Action, error) {
	if strings.TrimSpace(a.Name) == "" {
		return approval.Action{}, refuse(codeInvalidInput, "Give a name to look for.")
	}
	return approval.Action{
		Capability: "desktop.contacts.read", Operation: "find_contact", Resource: "contacts",
		Title: "Find a contact", Question: "Let the agent see the people with a name like this, any group of this name, and their numbers and addresses?",
		Covers: "looking up any name in your Contacts", Preview: []approval.Field{{Label: "Name", Value: a.Name}},
	}, nil
}

func (m *messages) findContact(ctx context.Context, _ approval.Call, a contactArgs) (foundContacts, error) {
	var meant []confirm.Recipient
	r, err := m.book.Recipient(ctx, a.Name)
	if ambiguous, ok := errors.AsType[*contacts.AmbiguousError](err); ok {
		meant = ambiguous.Choices
	} else if err == nil {
		meant = append(meant, r)
	} else if !errors.Is(err, contacts.ErrUnknownName) {
		return foundContacts{}, err
	}
	similar, err := m.book.Find(ctx, a.Name)
	summary := "The choices have exactly this name, and the people a name that begins like it. Go on with the address or group that the person picks."
	if len(similar) > maxPeople {
		summary, similar = summary+" There are more people than are shown: give more of the name.", similar[:maxPeople]
	} else if len(meant)+len(similar) == 0 {
		err = cmp.Or(err, m.book.Probe(ctx)) // there may be no Contacts at all
		summary = "Nobody has such a name. Ask the person for a phone number or email address."
	}
	return foundContacts{summary, each(meant, func(r confirm.Recipient) choice { return choice(r) }), each(similar, personOf)}, err
}

func personOf(p contacts.Person) person {
	return person{p.Name, each(p.Addresses, func(a contacts.Address) address { return address(a) })}
}
