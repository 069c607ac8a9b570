package messagestest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/addressbook"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func TestWriteContactsLeavesOtherFilesAlone(t *testing.T) {
	database, err := os.ReadFile("../../testdata/chat.db")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{addressbook.Accounts, addressbook.Store(""), addressbook.Store("iCloud")} {
		library := t.TempDir()
		path := filepath.Join(library, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, database, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := messagestest.WriteContacts(library); err == nil || !strings.Contains(err.Error(), "may be real") {
			t.Errorf("%s: got %v", file, err)
		}
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, database) {
			t.Errorf("%s has changed: %v", file, err)
		}
	}
}

func TestAnAccountNeedsAFoldersName(t *testing.T) {
	for _, account := range []messagestest.Account{{Child: true}, {ID: "."}, {ID: ".."}, {ID: "a/b"}} {
		if err := messagestest.WriteContacts(t.TempDir(), messagestest.Card{Account: account}); err == nil {
			t.Errorf("%+v was taken", account)
		}
	}
}
