package reader_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func TestAMessageByItsGUID(t *testing.T) {
	const friend = "+12025550101"
	bed := testbed.New(t)
	chat := bed.Direct(friend)
	row := bed.Row(messagestest.Row{From: friend, Text: "Look", Files: []string{"cat.png"}}, chat)
	bed.Row(messagestest.Row{Reaction: messagestest.Reaction{To: row}}, chat)
	page, err := bed.Reader.Messages(t.Context(), reader.Target{To: friend}, 0, "")
	bed.Must(err)
	got, err := bed.Reader.Message(t.Context(), page.Messages[0].GUID)
	bed.Must(err)
	if diff := cmp.Diff(page.Messages[0], got); diff != "" {
		t.Errorf("(-the page's +got):\n%s", diff)
	}

	bed.Must(bed.DeleteRow(row))
	for _, guid := range []string{got.GUID, "", strings.Repeat("x", 2000)} {
		if _, err := bed.Reader.Message(t.Context(), guid); !errors.Is(err, reader.ErrNoMessage) {
			t.Errorf("got %v, want %v", err, reader.ErrNoMessage)
		}
	}
}

func TestOnlyMessagesOwnFilesAreOpened(t *testing.T) {
	bed, home := testbed.New(t), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	write := func(elements ...string) string {
		path := filepath.Join(elements...)
		bed.Must(os.MkdirAll(filepath.Dir(path), 0o700))
		bed.Must(os.WriteFile(path, []byte("pixels"), 0o600))
		return path
	}
	own, dir := filepath.Join(home, "Library", "Messages"), filepath.Dir(bed.Path())
	secret, link := write(home, "private.png"), filepath.Join(own, "private-link.png")
	const opened, missing, refused = "pixels", "missing", "refused"
	cases := map[string]string{
		write(own, "Attachments", "private.png"): opened,
		write(dir, "Attachments", "private.png"): opened,
		filepath.Join(own, "private-gone.png"):   missing,
		"":                                       missing,
		secret:                                   refused,
		own + "/../../private.png":               refused,
		write(own+"2", "private.png"):            refused,
		write(dir, "private.png"):                refused,
		filepath.Join(own, "Attachments"):        refused,
	}
	if os.Symlink(secret, link) == nil {
		cases[link] = refused
	}
	for path, want := range cases {
		got := refused
		f, err := bed.Reader.OpenAttachment(reader.Attachment{Path: path})
		if err == nil {
			content, err := io.ReadAll(f)
			bed.Must(errors.Join(err, f.Close()))
			got = string(content)
		} else if errors.Is(err, fs.ErrNotExist) {
			got = missing
		}
		if got != want || err != nil && strings.Contains(err.Error(), "private") {
			t.Errorf("%s: got %s (%v), want %s", path, got, err, want)
		}
	}
}
