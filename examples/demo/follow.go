package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func follow(ctx context.Context, s *stage) error {
	sent := messagestest.Step{State: messagestest.State{Sent: true}}
	s.messages.Next(
		messagestest.Script{Steps: []messagestest.Step{
			sent,
			{After: 3 * time.Minute, State: messagestest.State{Sent: true, Delivered: true}},
			{After: 6 * time.Minute, State: messagestest.State{Sent: true, Delivered: true, Read: true}},
		}},
		messagestest.Script{Steps: []messagestest.Step{sent, {After: 9 * time.Minute, State: messagestest.State{ErrorCode: 22}}}})

	var last int64 // a host keeps this in its own database
	err := s.host(ctx, s.sender, func(box *outbox.Outbox) error {
		for i, m := range []confirm.Message{runningLate, {To: "+12025550102", Text: "Start without me"}} {
			entry, err := s.request(ctx, box, outbox.Request{ID: fmt.Sprint("call-", i+1), Message: m})
			if err != nil {
				return err
			}
			last = entry.Change
		}
		return nil
	})
	if err != nil {
		return err
	}

	s.line("host", fmt.Sprintf("quits, and 4 minutes later restarts and follows from change %d", last))
	return errors.Join(s.messages.Sleep(ctx, 4*time.Minute), s.host(ctx, s.sender, func(box *outbox.Outbox) error {
		ctx, quit := context.WithCancel(ctx)
		defer quit()
		s.messages.After(10*time.Minute, quit)
		for entry, err := range box.Follow(ctx, last) {
			if err != nil {
				return err
			}
			s.line("news", fmt.Sprintf("of %s, %.0f minutes after it was sent", entry.ID, s.messages.Now().Sub(entry.Started).Minutes()))
			s.entry(entry)
		}
		return nil
	}))
}
