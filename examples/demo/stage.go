package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// A scene is one story, played on a history of its own.
type scene struct {
	title string
	act   func(context.Context, *stage) error
}

// A stage is what a scene plays on.
type stage struct {
	*output
	dir      string
	messages *messagestest.Messages
	history  *reader.Reader
	checker  *confirm.Checker
}

func (sc scene) play(ctx context.Context, out *output) error {
	dir, err := os.MkdirTemp("", "sendproof-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	messages, err := messagestest.New(dir)
	if err != nil {
		return err
	}
	defer messages.Close()
	history := reader.New(messages.Path())
	defer history.Close()

	// On a Mac the path is reader.DefaultPath, and there is no Clock to set.
	checker := &confirm.Checker{History: history, Clock: messages, Patience: 30 * time.Second}
	return errors.Join(sc.act(ctx, &stage{out, dir, messages, history, checker}), out.err)
}

// sender is the stand-in's, and tells what that said.
func (s *stage) sender(ctx context.Context, m confirm.Message) error {
	err := s.messages.Send(ctx, m)
	if err == nil {
		s.line("Messages", "OK")
	} else {
		s.line("Messages", "hangs until the sender times out")
	}
	return err
}
