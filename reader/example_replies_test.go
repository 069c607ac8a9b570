package reader_test

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// Text Sam, and tell what he says in the next five minutes.
func ExampleReader_Replies() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	messages := must(messagestest.New(dir)) // a stand-in, and its own clock
	defer messages.Close()
	script := messagestest.TappedBack("like")
	script.Answers = append(script.Answers, messagestest.Answer{
		After: time.Minute, Alias: "sam@example.com", Text: "Yes, at noon", EditAfter: time.Minute, EditTo: "Yes, at one",
	})
	messages.Next(script)
	history := reader.New(messages.Path())
	defer history.Close()
	checker := confirm.Checker{History: history, Clock: messages}
	ctx, stop := context.WithCancel(context.Background())
	messages.After(5*time.Minute, stop)

	sent := must(checker.Send(ctx, confirm.Message{To: "(202) 555-0101", Text: "Lunch?"}, messages.Send))
	for e, err := range history.Replies(ctx, sent.Ticket, reader.WatchOptions{Clock: messages}) {
		fmt.Println(e.Summary(), err)
	}
	// Output:
	// reacted with like to "Lunch?" <nil>
	// wrote "Yes, at noon" <nil>
	// changed a message to "Yes, at one" <nil>
}

// A host that restarts goes on from the last mark that it stored.
func ExampleReader_Watch() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	messages := must(messagestest.New(dir))
	defer messages.Close()
	chat := must(messages.AddChat(messagestest.Chat{Handles: []string{"+12025550101"}}))
	history := reader.New(messages.Path())
	defer history.Close()
	ctx := context.Background()

	stored := must(history.Mark(ctx))
	for _, text := range []string{"Are you home?", "Never mind"} {
		must(messages.AddRow(messagestest.Row{Chats: []messagestest.ChatID{chat}, From: "+12025550101", Text: text}))
		for e, err := range history.Watch(ctx, reader.WatchOptions{After: stored, Once: true, Clock: messages}) {
			fmt.Println(e.Summary(), err)
			stored = e.Mark
		}
	}
	// Output:
	// wrote "Are you home?" <nil>
	// wrote "Never mind" <nil>
}
