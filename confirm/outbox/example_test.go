package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// standIn returns an outbox on a stand-in Messages.
func standIn(ctx context.Context) (*outbox.Outbox, *messagestest.Messages, func()) {
	dir := must(os.MkdirTemp("", "example"))
	messages := must(messagestest.New(dir))
	history := reader.New(messages.Path())
	store := must(receipt.Open(ctx, filepath.Join(dir, "outbox.db")))
	checker := &confirm.Checker{History: history, Clock: messages}
	return must(outbox.New(ctx, store, checker, messages.Send, outbox.Options{})), messages, func() {
		store.Close()
		history.Close()
		messages.Close()
		os.RemoveAll(dir)
	}
}

func ExampleOutbox_Send() {
	ctx := context.Background()
	box, messages, done := standIn(ctx)
	defer done()

	r := outbox.Request{ID: "call-1", Message: confirm.Message{To: "+12025550101", Text: "Running late"}}
	for range 2 {
		entry := must(box.Send(ctx, r))
		fmt.Println(entry.Result.Status, entry.Replayed)
	}

	r.ID = "call-2"
	_, err := box.Send(ctx, r)
	if repeat, ok := errors.AsType[*outbox.RepeatError](err); ok {
		fmt.Println("it repeats", repeat.Earlier.ID)
	}
	fmt.Println(len(messages.Calls()), "sent")
	// Output:
	// delivered false
	// delivered true
	// it repeats call-1
	// 1 sent
}

func ExampleOutbox_Pending() {
	ctx := context.Background()
	box, messages, done := standIn(ctx)
	defer done()
	slow := messagestest.Delivered()
	slow.Steps[0].After = time.Minute
	messages.Next(slow)
	must(box.Send(ctx, outbox.Request{ID: "call-1", Message: confirm.Message{To: "+12025550101", Text: "Hello"}}))
	if err := messages.Sleep(ctx, time.Hour); err != nil {
		log.Fatal(err)
	}

	// When the host next starts:
	for _, entry := range must(box.Pending(ctx)) {
		now := must(box.Recheck(ctx, entry.Chat, entry.ID))
		fmt.Println(entry.ID, "was", entry.Result.Status, "and is", now.Result.Status)
	}
	// Output: call-1 was unconfirmed and is delivered
}

func ExampleOutbox_Follow() {
	ctx, stop := context.WithCancel(context.Background())
	box, messages, done := standIn(ctx)
	defer done()
	messages.Next(after(time.Minute, messagestest.State{Delivered: true}), messagestest.Read(), after(5*time.Minute, messagestest.State{ErrorCode: 22}))
	messages.After(10*time.Minute, stop)

	var last int64 // a host stores the Change of each entry that it has handled
	for _, text := range []string{"dinner", "tickets", "parking"} {
		last = must(box.Send(ctx, outbox.Request{ID: text, Message: confirm.Message{To: "+12025550101", Text: text}})).Change
	}

	// When the host next starts:
	for entry, err := range box.Follow(ctx, last) {
		result := must(entry, err).Result
		fmt.Println(entry.ID, result.Status, "read:", !result.ReadAt.IsZero())
	}
	// Output:
	// dinner delivered read: false
	// tickets delivered read: true
	// parking not_delivered read: false
}

// after is a message that is sent at once, and later gets another state.
func after(d time.Duration, state messagestest.State) messagestest.Script {
	s := messagestest.Offline()
	s.Steps = append(s.Steps, messagestest.Step{After: d, State: state})
	return s
}

func ExampleOutbox_Forget() {
	ctx := context.Background()
	box, messages, done := standIn(ctx)
	defer done()
	must(box.Send(ctx, outbox.Request{ID: "call-1", Message: confirm.Message{To: "+12025550101", Text: "Hello"}}))
	if err := messages.Sleep(ctx, time.Hour); err != nil {
		log.Fatal(err)
	}

	fmt.Println(must(box.Forget(ctx, outbox.Filter{To: "(202) 555-0101"})), "forgotten")
	for entry, err := range box.List(ctx, outbox.Filter{}) {
		fmt.Printf("%s to %q: %s\n", must(entry, err).ID, entry.To, entry.Result.Status)
	}
	// Output:
	// 1 forgotten
	// call-1 to "": delivered
}
