package reader_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// Text Sam, and tell what he says.
func ExampleReader_Watch() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	messages := must(messagestest.New(dir)) // a stand-in, and its own clock
	defer messages.Close()
	messages.Next(messagestest.Answered("Yes, at noon"))
	history := reader.New(messages.Path())
	defer history.Close()
	checker := confirm.Checker{History: history, Clock: messages}

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	m := confirm.Message{To: "(202) 555-0101", Text: "Lunch?"}
	events := history.Watch(ctx, reader.WatchOptions{Target: reader.Target{To: m.To}, Clock: messages}) // before the send
	asked := messages.Now()
	sent := must(checker.Send(ctx, m, messages.Send))
	for e, err := range events {
		switch {
		case err != nil:
			log.Print(err) // the watch goes on
		case e.Reaction != nil && e.Reaction.Sender != "" && e.Message.GUID == sent.GUID:
			fmt.Println("Sam reacted:", e.Reaction.Kind)
			return
		case e.Reaction == nil && !e.Message.FromMe && !e.Message.Date.Before(asked): // iCloud can put old ones back
			fmt.Println("Sam says:", e.Message.Text)
			return
		}
	}
	fmt.Println("No answer yet.")
	// Output: Sam says: Yes, at noon
}
