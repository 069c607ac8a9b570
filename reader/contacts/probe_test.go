package contacts_test

import (
	"errors"
	"testing"

	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func TestProbe(t *testing.T) {
	library := t.TempDir()
	book := contacts.New(library, nil)
	defer book.Close()
	if err := book.Probe(t.Context()); !errors.Is(err, reader.ErrNoStore) {
		t.Errorf("in an empty folder: got %v", err)
	}
	if err := errors.Join(messagestest.WriteContacts(library), book.Probe(t.Context())); err != nil {
		t.Errorf("with Contacts: got %v", err)
	}
}
