package messagestest_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func Example() {
	dir, err := os.MkdirTemp("", "example") // in a test: t.TempDir()
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	messages, err := messagestest.New(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer messages.Close()
	history := reader.New(messages.Path())
	defer history.Close()
	checker := confirm.Checker{History: history, Clock: messages}

	messages.Next(messagestest.Offline(), messagestest.Failed(), messagestest.SMSFallback())
	for range 3 {
		r, err := checker.Send(context.Background(), confirm.Message{To: "+12025550101", Text: "Hello"}, messages.Send)
		fmt.Println(r.Status, r.Service, r.AfterError, err)
	}
	// Output:
	// sent iMessage false <nil>
	// not_delivered iMessage false <nil>
	// sent SMS true <nil>
}
