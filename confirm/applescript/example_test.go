package applescript_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/applescript"
	"github.com/sendproof/sendproof/reader"
)

// This example sends a real text, so the tests only compile it.
func ExampleSender_Send() {
	path, err := reader.DefaultPath()
	if err != nil {
		log.Fatal(err)
	}
	history := reader.New(path)
	defer history.Close()
	checker := &confirm.Checker{History: history, Patience: 30 * time.Second}
	sender := applescript.Sender{Router: history}

	m := confirm.Message{To: "(202) 555-0101", Text: "Running late"}
	result, err := checker.Send(context.Background(), m, sender.Send)
	if ambiguous, ok := errors.AsType[*reader.AmbiguousError](err); ok {
		fmt.Println("Which number do you mean?", ambiguous.Choices)
	} else if err != nil {
		fmt.Println(err) // nothing was sent
	} else {
		fmt.Println(result.Summary())
	}
}
