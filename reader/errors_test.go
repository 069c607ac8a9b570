package reader_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// expectFault checks a probe of a history that cannot be read.
func expectFault(t *testing.T, r *reader.Reader, fault reader.Fault, found bool, words string) {
	t.Helper()
	report, err := r.Probe(t.Context())
	if !errors.Is(err, fault) || !strings.Contains(err.Error(), words) || strings.Count(err.Error(), report.Path) != 1 {
		t.Errorf("got %v, want %s with the path once and %q", err, fault, words)
	}
	if errors.Is(err, fs.ErrNotExist) != (fault == reader.ErrNoStore) || errors.Is(err, fs.ErrPermission) != (fault == reader.ErrDenied) {
		t.Errorf("%v matches the wrong errors of package fs", err)
	}
	if strings.Contains(err.Error(), "Full Disk Access") != (fault == reader.ErrDenied) {
		t.Errorf("%v names the wrong remedy", err)
	}
	if diff := cmp.Diff(reader.Report{Path: report.Path, Found: found, Fault: fault}, report); diff != "" {
		t.Errorf("report (-want +got):\n%s", diff)
	}
}

func TestFaults(t *testing.T) {
	holding := func(data []byte) string {
		path := filepath.Join(t.TempDir(), "chat.db")
		write(t, path, data)
		return path
	}
	altered := func(sql string) string {
		b := testbed.New(t)
		b.Exec(sql)
		return b.Path()
	}
	damaged := fileWith(t, 1)
	copy(damaged[4096:], bytes.Repeat([]byte{0xAA}, len(damaged)))

	for _, c := range []struct {
		name, path string
		fault      reader.Fault
		words      string
	}{
		{"no file", filepath.Join(t.TempDir(), "chat.db"), reader.ErrNoStore, "check the path"},
		{"a file in place of its folder", filepath.Join(holding(nil), "chat.db"), reader.ErrNoStore, "check the path"},
		{"a folder", t.TempDir(), reader.ErrNotMessages, "not a file"},
		{"an empty file", holding(nil), reader.ErrNotMessages, "Library/Messages/chat.db"},
		{"not SQLite", holding(bytes.Repeat([]byte("text "), 200)), reader.ErrNotMessages, "Library/Messages/chat.db"},
		{"no messages", altered("DROP TABLE message"), reader.ErrNotMessages, "lacks the tables"},
		{"another program's messages", altered("DROP TABLE chat; DROP TABLE handle"), reader.ErrNotMessages, "lacks the tables"},
		{"a missing table", altered("DROP TABLE handle"), reader.ErrReadFailed, "handle.id"},
		{"a missing column", altered("ALTER TABLE message DROP is_delivered"), reader.ErrReadFailed, "message.is_delivered"},
		{"damage", holding(damaged), reader.ErrReadFailed, "Messages can open"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expectFault(t, open(t, c.path), c.fault, c.fault != reader.ErrNoStore, c.words)
		})
	}
}

func TestDenied(t *testing.T) {
	dir := testbed.Unprivileged(t)
	path := filepath.Join(dir, "chat.db")
	write(t, path, fileWith(t, 1))
	r := open(t, path)
	for _, c := range []struct {
		name, path string
		mode       fs.FileMode
		found      bool
		fault      reader.Fault
		words      string
	}{
		{"the folder takes no -shm file", dir, 0o500, true, reader.ErrReadFailed, "with its -wal file"},
		{"the file", path, 0, true, reader.ErrDenied, fullDiskAccess},
		{"the folder", dir, 0, false, reader.ErrDenied, fullDiskAccess},
	} {
		t.Log(c.name)
		if err := os.Chmod(c.path, c.mode); err != nil {
			t.Fatal(err)
		}
		expectFault(t, r, c.fault, c.found, c.words)
		if err := os.Chmod(c.path, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	expectBaseline(t, r, 1)
}

const fullDiskAccess = "Full Disk Access to the app that launched this program"

func TestAMissingFileInADeniedFolder(t *testing.T) {
	dir := testbed.Unprivileged(t)
	if err := os.Chmod(dir, 0o300); err != nil {
		t.Fatal(err)
	}
	expectFault(t, open(t, filepath.Join(dir, "chat.db")), reader.ErrDenied, false, fullDiskAccess)
	if err := os.Chmod(dir, 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestProbe(t *testing.T) {
	for _, c := range []struct {
		generation string
		path       func(*testing.T) string
	}{
		{"10.11", func(t *testing.T) string { return testbed.Legacy(t).Path() }},
		{"10.11", func(t *testing.T) string { return samples.History(t, "el-capitan.db") }},
		{"15", func(t *testing.T) string { return testbed.New(t).Path() }},
		{"15", func(t *testing.T) string { return samples.History(t, "sequoia.db") }},
		{"26", func(t *testing.T) string { return testbed.MacOS("26").Open(t).Path() }},
		{"27", func(t *testing.T) string { return testbed.MacOS("27").Open(t).Path() }},
		{"26", func(t *testing.T) string {
			b := testbed.New(t)
			b.Exec("ALTER TABLE message ADD ck_chat_id TEXT")
			return b.Path()
		}},
	} {
		t.Run(c.generation, func(t *testing.T) {
			path := c.path(t)
			want := reader.Report{Path: path, Found: true, Readable: true, Generation: c.generation}
			if diff := cmp.Diff(want, must(open(t, path).Probe(t.Context()))); diff != "" {
				t.Errorf("report (-want +got):\n%s", diff)
			}
		})
	}
}

func TestOptionalColumns(t *testing.T) {
	b := testbed.Legacy(t)
	q := queryOf(b)
	b.Row(mt.Row{Text: "hi"}, b.Direct(person))
	b.Exec(`DROP TABLE attachment; DROP TABLE message_attachment_join; DROP INDEX messages_by_handle;
		ALTER TABLE message DROP item_type; ALTER TABLE message DROP was_downgraded; ALTER TABLE message DROP handle_id;
		ALTER TABLE chat DROP account_login; ALTER TABLE chat DROP display_name`)
	page := must(b.Reader.Messages(t.Context(), reader.Target{To: person}, 0, ""))
	if rows := count(b, q); rows != 1 || len(page.Messages) != 1 {
		t.Errorf("got %d rows and %d messages, want one of each", rows, len(page.Messages))
	}
}

func TestAFileNeedsTheAttachmentColumns(t *testing.T) {
	b := testbed.New(t)
	ticket := must(b.Checker.Begin(t.Context(), confirm.Message{To: person, Files: []string{"a.png"}}))
	b.Row(mt.Row{Files: []string{"a.png"}, State: delivered}, b.Direct(person))
	b.Exec("ALTER TABLE attachment DROP transfer_name")
	if err := b.Checker.Recheck(t.Context(), ticket).HistoryErr; !errors.Is(err, reader.ErrReadFailed) || !strings.Contains(err.Error(), "attachment.transfer_name") {
		t.Errorf("got %v", err)
	}
}
