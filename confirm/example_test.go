package confirm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// standIn returns a stand-in Messages and a Checker on its history. On a Mac
// the path is reader.DefaultPath, and the Checker needs no Clock.
func standIn() (*messagestest.Messages, *confirm.Checker, func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	messages, err := messagestest.New(dir)
	if err != nil {
		log.Fatal(err)
	}
	history := reader.New(messages.Path())
	return messages, &confirm.Checker{History: history, Clock: messages}, func() {
		history.Close()
		messages.Close()
		os.RemoveAll(dir)
	}
}

func ExampleChecker_Send() {
	messages, checker, done := standIn()
	defer done()
	messages.Next(messagestest.Hung()) // the sender times out, but the text arrives

	m := confirm.Message{To: "(202) 555-0101", Text: "Running late"}
	result, err := checker.Send(context.Background(), m, messages.Send)
	if err != nil {
		log.Fatal(err) // nothing was sent
	}
	fmt.Println(result.Status, result.TimedOut, result.SafeToRetry())
	// Output: delivered true false
}

func ExampleChecker_Recheck() {
	ctx := context.Background()
	messages, checker, done := standIn()
	defer done()
	slow := messagestest.Delivered()
	slow.Steps[0].After = time.Minute
	messages.Next(slow)

	result, err := checker.Send(ctx, confirm.Message{To: "sam@example.com", Text: "Hello"}, messages.Send)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Reason)
	stored, err := json.Marshal(result.Ticket)
	if err != nil {
		log.Fatal(err)
	}

	// An hour later, perhaps in another process:
	if err := messages.Sleep(ctx, time.Hour); err != nil {
		log.Fatal(err)
	}
	var ticket confirm.Ticket
	if err := json.Unmarshal(stored, &ticket); err != nil {
		log.Fatal(err)
	}
	fmt.Println(checker.Recheck(ctx, ticket).Summary())
	// Output:
	// unconfirmed no_matching_row
	// The message was delivered by iMessage.
}
