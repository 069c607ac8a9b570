package reader_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// historyOf returns a Reader on a stand-in history that holds the messages.
// On a Mac, use reader.New with reader.DefaultPath.
func historyOf(sent ...confirm.Message) (r *reader.Reader, done func()) {
	dir := must(os.MkdirTemp("", "example"))
	messages := must(messagestest.New(dir))
	for _, m := range sent {
		if err := messages.Send(context.Background(), m); err != nil {
			log.Fatal(err)
		}
	}
	r = reader.New(messages.Path())
	return r, func() {
		r.Close()
		messages.Close()
		os.RemoveAll(dir)
	}
}

func ExampleReader_Messages() {
	history, done := historyOf(
		confirm.Message{To: "+12025550101", Text: "Lunch?"},
		confirm.Message{To: "+12025550101", Text: "At noon"})
	defer done()

	page, err := history.Messages(context.Background(), reader.Target{To: "(202) 555-0101"}, 20, "")
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range page.Messages {
		fmt.Println(m.Text, m.Delivered)
	}
	// Output:
	// Lunch? true
	// At noon true
}

func ExampleReader_Search() {
	history, done := historyOf(
		confirm.Message{To: "+12025550101", Text: "The café’s shut"},
		confirm.Message{To: "ann@example.com", Text: "Which cafe?"})
	defer done()

	page, err := history.Search(context.Background(), reader.Filter{Words: "SHUT cafe's"})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range page.Messages {
		fmt.Println(m.Chat, m.Text)
	}
	// Output: iMessage;-;+12025550101 The café’s shut
}

func ExampleReader_FindChats() {
	history, done := historyOf(
		confirm.Message{To: "+12025550101", Text: "Lunch?"},
		confirm.Message{To: "+12025550101", Text: "Lunch?", Service: "SMS"})
	defer done()

	chats, err := history.FindChats(context.Background(), reader.ChatFilter{With: []string{"(202) 555-0101"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, chat := range chats {
		fmt.Println(chat.Participants, chat.Service)
	}
	// Output: [+12025550101] SMS
}

func ExampleReader_Resolve() {
	history, done := historyOf(
		confirm.Message{To: "+12025550101", Text: "Hello"},
		confirm.Message{To: "+912025550101", Text: "Namaste"})
	defer done()

	_, err := history.Resolve(context.Background(), reader.Target{To: "202 555 0101"})
	if ambiguous, ok := errors.AsType[*reader.AmbiguousError](err); ok {
		fmt.Println("Which do you mean?", ambiguous.Choices)
	}
	// Output: Which do you mean? [+12025550101 +912025550101]
}

func ExampleReader_Probe() {
	history := reader.New("no-such-chat.db")
	defer history.Close()

	report, err := history.Probe(context.Background())
	fmt.Println(report.Readable, errors.Is(err, reader.ErrNoStore))
	// Output: false true
}
