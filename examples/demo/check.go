package main

import (
	"context"
	"path/filepath"
	"time"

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
	{"The failure comes 22 seconds later", scripted(messagestest.LateError())},
	{"The recipient has an Android phone", android},
	{"The text is read", readReceipt},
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

func android(ctx context.Context, s *stage) error {
	chat, err := s.messages.AddChat(messagestest.Chat{Handles: []string{"+12025550101"}, Service: "SMS"})
	if err != nil {
		return err
	}
	_, err = s.messages.AddRow(messagestest.Row{
		Chats: []messagestest.ChatID{chat}, From: "+12025550101", Text: "Where are you?",
		State: messagestest.State{Service: "SMS"},
	})
	if err != nil {
		return err
	}
	s.line("history", "has an SMS from this number")

	// On a Mac, applescript.Sender{Router: history} does this.
	route, err := s.history.Route(ctx, runningLate)
	if err != nil {
		return err
	}
	s.line("route", "by "+route.Service+", since an iMessage would fail")
	routed := runningLate
	routed.Service = route.Service
	s.messages.Next(messagestest.NoIMessage())
	return s.check(ctx, routed)
}

func readReceipt(ctx context.Context, s *stage) error {
	s.messages.Next(messagestest.Read())
	result, err := s.checked(ctx, runningLate)
	if err != nil {
		return err
	}
	if err := s.messages.Sleep(ctx, 5*time.Minute); err != nil {
		return err
	}
	s.line("recheck", "five minutes later")
	s.result(s.checker.Recheck(ctx, result.Ticket))
	return nil
}

func scripted(script messagestest.Script) func(context.Context, *stage) error {
	return func(ctx context.Context, s *stage) error {
		s.messages.Next(script)
		return s.check(ctx, runningLate)
	}
}

func (s *stage) check(ctx context.Context, m confirm.Message) error {
	_, err := s.checked(ctx, m)
	return err
}

func (s *stage) checked(ctx context.Context, m confirm.Message) (confirm.Result, error) {
	s.line("send", quote(m))
	result, err := s.checker.Send(ctx, m, s.sender)
	if err == nil { // an error means that nothing was sent
		s.result(result)
	}
	return result, err
}
