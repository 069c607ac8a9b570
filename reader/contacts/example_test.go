package contacts_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/sendproof/sendproof/reader/contacts"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func Example() {
	library, err := os.MkdirTemp("", "example") // on a Mac: contacts.DefaultDir()
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(library)
	err = messagestest.WriteContacts(library,
		messagestest.Card{First: "Sam", Me: true, Mobile: "+14155550100",
			Relations: []messagestest.Labeled{{Label: "mother", Value: "Jane Doe"}}},
		messagestest.Card{First: "Jane", Last: "Doe", Mobile: "(202) 555-0101",
			Addresses: []messagestest.Labeled{{Label: "home", Value: "(202) 555-0199"}}},
		messagestest.Card{First: "Alex", Last: "Chen", Mobile: "+12025550102"},
		messagestest.Card{First: "Alex", Last: "Rivera", Mobile: "+12025550103"},
		messagestest.Card{First: "Alexis", Mobile: "+12025550104"})
	if err != nil {
		log.Fatal(err)
	}

	book := contacts.New(library, nil) // on a Mac, give it a reader too
	defer book.Close()
	ctx := context.Background()

	for _, name := range []string{"Mom", "Alex", "Al"} {
		r, err := book.Recipient(ctx, name)
		var ambiguous *contacts.AmbiguousError
		switch {
		case errors.As(err, &ambiguous):
			for _, choice := range ambiguous.Choices {
				fmt.Println(name, "could be", choice.Name, "at", choice.To)
			}
		case errors.Is(err, contacts.ErrUnknownName):
			fmt.Println(name, "is nobody")
		case err != nil:
			log.Fatal(err)
		default:
			fmt.Println(name, "is", r.Name, "at", r.To)
		}
	}

	name, err := book.Named(ctx, "+12025550101")
	fmt.Println(name, err)
	// Output:
	// Mom is Jane Doe at (202) 555-0101
	// Alex could be Alex Chen at +12025550102
	// Alex could be Alex Rivera at +12025550103
	// Al is nobody
	// Jane Doe <nil>
}
