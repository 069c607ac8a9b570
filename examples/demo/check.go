package main

import (
	"context"
	"path/filepath"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

var runningLate = confirm.Message{To: "(202) 555-0101", Text: "Running late"}

// checkScenes need only packages confirm and reader.
var checkScenes = []scene{
	{"The text arrives", scripted(messagestest.Delivered())},
	{"The recipient is offline", scripted(messagestest.Offline())},
	{"The send fails", scripted(messagestest.Failed())},
	{"iMessage fails, and it goes out as an SMS", scripted(messagestest.SMSFallback())},
	{"The sender times out, yet the text arrives", scripted(messagestest.Hung())},
	{"The number is known in two countries", func(ctx context.Context, s *stage) error {
		for _, number := range []string{"+12025550101", "+912025550101"} {
			if _, err := s.messages.AddChat(messagestest.Chat{Handles: []string{number}}); err != nil {
				return err
			}
			s.line("history", "has a chat with "+number)
		}
		return s.check(ctx, runningLate)
	}},
	{"The history cannot be read", func(ctx context.Context, s *stage) error {
		missing := reader.New(filepath.Join(s.dir, "missing.db"))
		defer missing.Close()
		s.checker.History = missing
		return s.check(ctx, runningLate)
	}},
	{"The text arrives, and its file does not", func(ctx context.Context, s *stage) error {
		s.messages.Next(messagestest.FileFailed())
		return s.check(ctx, confirm.Message{To: runningLate.To, Text: "Here is the map", Files: []string{"map.png"}})
	}},
}

func scripted(script messagestest.Script) func(context.Context, *stage) error {
	return func(ctx context.Context, s *stage) error {
		s.messages.Next(script)
		return s.check(ctx, runningLate)
	}
}

func (s *stage) check(ctx context.Context, m confirm.Message) error {
	s.line("send", quote(m))
	result, err := s.checker.Send(ctx, m, s.sender)
	if err != nil {
		return err // nothing was sent
	}
	s.result(result)
	return nil
}
