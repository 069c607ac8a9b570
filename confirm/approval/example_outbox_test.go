package approval_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

// A tool sends through an outbox. When the model sends the same words again, the
// card says so, and the person's answer lets the repeat past the outbox's guard.
func ExampleRepeatMessage() {
	ctx, cancel := context.WithTimeout(context.Background(), approval.Wait)
	defer cancel()
	box, closeBox := standInOutbox(ctx, "chat-1")
	defer closeBox()
	broker, err := approval.Open(ctx, ":memory:", "me", approval.Options{})
	check(err)
	defer broker.Close()

	send, err := approval.Register(broker, approval.Tool[sendInput, outbox.Entry]{
		Name: "send_message",
		Describe: func(in sendInput) (approval.Action, error) {
			m := confirm.Message{To: in.To, Text: in.Text}
			err := box.CheckRepeat(ctx, m)
			if repeat, ok := errors.AsType[*outbox.RepeatError](err); ok {
				return approval.RepeatMessage(m, repeat.Earlier.ID, repeat.Earlier.Result.Status), nil
			}
			return approval.SendMessage(m, false), err
		},
		Run: func(ctx context.Context, c approval.Call, in sendInput) (outbox.Entry, error) {
			return box.Send(ctx, outbox.Request{
				Chat: c.Chat, Caller: "model", ID: c.ID, Message: confirm.Message{To: in.To, Text: in.Text},
				Repeats: c.Approved.Repeats, Shown: c.Approved.Shown,
			})
		},
		Outcome: func(e outbox.Entry) confirm.Outcome { return e.Result.Status.Outcome() },
	})
	check(err)

	stop := broker.Watch("chat-1", func(card approval.Card) {
		if card.Decision == "" {
			fmt.Println(card.Action.Question)
			fmt.Printf("  %s: %s\n", card.Action.Preview[0].Label, card.Action.Preview[0].Value)
			check(broker.Answer(ctx, card.ID, approval.AllowOnce))
		}
	})
	defer stop()

	for range 2 {
		entry, err := send.Do(ctx, approval.Call{Chat: "chat-1", Input: json.RawMessage(`{"to": "+14155550101", "text": "On my way"}`)})
		check(err)
		fmt.Println(entry.Result.Status)
	}
	// Output:
	// Send this message?
	//   To: +14155550101
	// delivered
	// This is a repeat: the same message may have arrived already. Send it again?
	//   The earlier message: was delivered
	// delivered
}

// standInOutbox returns an outbox that has the chat, and texts nobody.
func standInOutbox(ctx context.Context, chat string) (box *outbox.Outbox, closeBox func()) {
	dir, err := os.MkdirTemp("", "approval")
	check(err)
	messages, err := messagestest.New(dir)
	check(err)
	history := reader.New(messages.Path())
	store, err := receipt.Open(ctx, dir+"/sends.db")
	check(err)
	check(store.PutChat(ctx, chat))
	box, err = outbox.New(ctx, store, &confirm.Checker{History: history, Clock: messages}, messages.Send, outbox.Options{})
	check(err)
	return box, func() { check(errors.Join(store.Close(), history.Close(), messages.Close(), os.RemoveAll(dir))) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
