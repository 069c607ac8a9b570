package main

import (
	"context"
	"errors"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// nameScenes begin with a name, as people do.
var nameScenes = []scene{
	{`"Text Mom that I'm late, and tell me what she says"`, named("Mom")},
	{"Two people are called Alex", named("Alex")},
}

var cards = []messagestest.Card{
	{First: "Sam", Last: "Vale", Me: true, Relations: []messagestest.Labeled{{Label: "mother", Value: "Rita Vale"}}},
	{First: "Rita", Last: "Vale", Mobile: "+1 415 555 0109", Addresses: []messagestest.Labeled{{Label: "home", Value: "+1 415 555 0110"}}},
	{First: "Alex", Last: "Kim", Mobile: "+1 415 555 0111"},
	{First: "Alex", Last: "Roe", Mobile: "+1 415 555 0112"},
}

func named(name string) func(context.Context, *stage) error {
	return func(ctx context.Context, s *stage) error {
		if err := messagestest.WriteContacts(s.dir, cards...); err != nil {
			return err
		}
		book := contacts.New(s.dir, s.history) // on a Mac, the folder is contacts.DefaultDir
		defer book.Close()

		to, err := book.Recipient(ctx, name)
		if ambiguous, ok := errors.AsType[*contacts.AmbiguousError](err); ok {
			s.line("refused", err.Error())
			s.json(map[string]any{"refused": err.Error()})
			for _, choice := range ambiguous.Choices {
				s.line("choice", cli.Describe(choice))
			}
			return nil
		} else if err != nil {
			return err
		}
		s.line("contacts", name+" is "+cli.Describe(to))
		return s.sendAndListen(ctx, to)
	}
}

func (s *stage) sendAndListen(ctx context.Context, to confirm.Recipient) error {
	s.messages.Next(messagestest.Answered("Drive safely"))
	result, err := s.checked(ctx, confirm.Message{To: to.To, Text: runningLate.Text})
	if err != nil {
		return err
	}
	for e, err := range s.history.Replies(ctx, result.Ticket, reader.WatchOptions{Clock: s.messages}) {
		s.line("reply", to.Name+" "+e.Summary())
		s.json(map[string]any{"reply": e.Message.Text})
		return err
	}
	return ctx.Err()
}
