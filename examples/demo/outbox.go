package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

// outboxScenes show a message going out at most once, and being followed.
var outboxScenes = []scene{
	{"The host dies in mid-send, restarts and retries", crash},
	{"A retry under a new ID, and a repeat that the person asks for", repeat},
	{"An unknown outcome becomes known", recheck},
	{"The host restarts, and is told of a delivery, a read receipt and a late failure", follow},
}

func crash(ctx context.Context, s *stage) error {
	dying := func(ctx context.Context, m confirm.Message) error {
		err := s.sender(ctx, m)
		if err == nil {
			s.line("host", "dies before it can check or store anything, and restarts")
			runtime.Goexit()
		}
		return err
	}
	var err error
	dead := make(chan struct{})
	go func() {
		defer close(dead)
		err = s.host(ctx, dying, func(box *outbox.Outbox) error { return s.send(ctx, box, "call-1", "") })
	}()
	<-dead
	return errors.Join(err,
		s.host(ctx, s.sender, func(box *outbox.Outbox) error { return s.send(ctx, box, "call-1", "") }),
		s.count(ctx))
}

func repeat(ctx context.Context, s *stage) error {
	return s.host(ctx, s.sender, func(box *outbox.Outbox) error {
		if err := s.send(ctx, box, "call-1", ""); err != nil {
			return err
		}
		err := s.send(ctx, box, "call-2", "")
		refusal, ok := errors.AsType[*outbox.RepeatError](err)
		if !ok {
			return errors.Join(errors.New("the retry was not refused as a repeat"), err)
		}
		s.refusal(refusal)
		s.line("person", "asks for it to be sent again")
		return errors.Join(s.send(ctx, box, "call-2", refusal.Earlier.ID), s.count(ctx))
	})
}

func recheck(ctx context.Context, s *stage) error {
	slow := messagestest.Delivered()
	slow.Steps[0].After = time.Minute
	s.messages.Next(slow)
	return s.host(ctx, s.sender, func(box *outbox.Outbox) error {
		if err := errors.Join(s.send(ctx, box, "call-1", ""), s.messages.Sleep(ctx, time.Hour)); err != nil {
			return err
		}
		pending, err := box.Pending(ctx)
		for _, e := range pending {
			s.line("recheck", e.ID+", an hour later")
			if e, err = box.Recheck(ctx, e.Chat, e.ID); err != nil {
				break
			}
			s.entry(e)
		}
		return err
	})
}

// host is one life of a host: it opens the store, and runs f on an outbox.
func (s *stage) host(ctx context.Context, send confirm.SendFunc, f func(*outbox.Outbox) error) error {
	store, err := receipt.Open(ctx, filepath.Join(s.dir, "outbox.db"))
	if err != nil {
		return err
	}
	defer store.Close()
	box, err := outbox.New(ctx, store, s.checker, send, outbox.Options{})
	if err != nil {
		return err
	}
	return f(box)
}

func (s *stage) send(ctx context.Context, box *outbox.Outbox, id, repeats string) error {
	_, err := s.request(ctx, box, outbox.Request{ID: id, Message: runningLate, Repeats: repeats})
	return err
}

func (s *stage) request(ctx context.Context, box *outbox.Outbox, r outbox.Request) (outbox.Entry, error) {
	s.line("send", quote(r.Message)+", as "+r.ID)
	entry, err := box.Send(ctx, r)
	if err == nil {
		s.entry(entry)
	}
	return entry, err
}

// count tells how often the person was texted.
func (s *stage) count(ctx context.Context) error {
	page, err := s.history.Messages(ctx, reader.Target{To: runningLate.To}, 0, "")
	s.line("history", fmt.Sprint("messages to this person: ", len(page.Messages)))
	return err
}
