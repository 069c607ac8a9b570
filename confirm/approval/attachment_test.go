package approval_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

// A folder is a temporary one, with no link in its path.
type folder struct {
	t    *testing.T
	path string
}

func newFolder(t *testing.T) folder {
	f := folder{t: t}
	var err error
	f.path, err = filepath.EvalSymlinks(t.TempDir())
	f.must(err)
	return f
}

func (f folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) at(name string) string { return filepath.Join(f.path, name) }

// write gives every file the same time of change, so that a test picks what differs.
func (f folder) write(name, content string) string {
	f.must(os.MkdirAll(filepath.Dir(f.at(name)), 0o700))
	f.must(os.WriteFile(f.at(name), []byte(content), 0o600))
	f.must(os.Chtimes(f.at(name), time.Time{}, time.Unix(1e9, 0)))
	return f.at(name)
}

func (f folder) link(name, target string) string {
	_ = os.Remove(f.at(name)) // there may be none yet
	if err := os.Symlink(target, f.at(name)); err != nil {
		f.t.Skip("this system has no links:", err)
	}
	return f.at(name)
}

// sending returns a gate whose calls send their text with these files.
func (h *host) sending(files ...string) *gate {
	return h.register(textTool{Name: "send files", Describe: func(in text) (approval.Action, error) {
		return approval.SendMessage(confirm.Message{To: in.To, Text: in.Text, Files: files}, false), nil
	}})
}

func TestNoGrantCoversFiles(t *testing.T) {
	inBothForms(t, "and their card offers none", func(h *host) {
		g := h.sending(newFolder(h.t).write("menu.pdf", "soup"))
		h.grant(h.send, toAlice("text"))
		a := h.startAt(h.t.Context(), g, toAlice("file"))
		h.wantErr(h.answer(a, approval.AllowChat), approval.ErrOptionNotOffered)
		h.want("the note", a.card.Note, "")
		h.must(h.answer(a, approval.AllowOnce))
		h.must(a.err())
		h.want("the same file asks again", h.asks(g, toAlice("")), true)
		h.wantRuns("text", "file")
	})
}

func TestACardShowsWhereAFileReallyIs(t *testing.T) {
	f := newFolder(t)
	key, inner := f.write("private/key", "0123456789"), f.write("private/inner/a", "x")
	f.write("key", "a decoy")
	f.link("shortcut", filepath.Dir(inner))
	t.Chdir(f.link("here", f.at("private")))
	for name, tc := range map[string]struct{ path, want string }{
		"a plain path":           {key, key + " (10 bytes)"},
		"a relative one":         {"inner/a", inner + " (1 byte)"},
		"a link":                 {f.link("cat.png", key), key + " (10 bytes, sent as cat.png)"},
		"a link to a link":       {f.link("dog.png", "cat.png"), key + " (10 bytes, sent as dog.png)"},
		"a linked folder":        {f.at("shortcut/a"), inner + " (1 byte)"},
		"up from a link":         {f.at("shortcut") + "/../key", key + " (10 bytes)"},
		"the same, but relative": {"../shortcut/../key", key + " (10 bytes)"},
		"a folder":               {f.at("private"), f.at("private") + " (not a file)"},
		"nothing":                {f.at("missing"), f.at("missing") + " (not found)"},
		"a name with a new line": {f.write("a\nTo: b", ""), f.at("a⟨U+000A⟩To: b") + " (0 bytes)"},
	} {
		t.Run(name, func(t *testing.T) {
			withHost(t, func(h *host) {
				card, err := h.sending(tc.path).Ask(t.Context(), toAlice(""))
				h.must(err)
				h.want("the field", card.Action.Preview[1], approval.Field{Label: "File", Value: tc.want, Commit: true})
			})
		})
	}
	withHost(t, func(h *host) {
		card, err := h.sending(f.link("gnp.\u202Eexe", key)).Ask(t.Context(), toAlice(""))
		h.must(err)
		h.want("the choices for a link whose name is reordered", card.Choices, []approval.Decision{approval.Deny})
	})
}

func TestAFileThatChangesAfterItsCardIsNotSent(t *testing.T) {
	for name, change := range map[string]func(folder){
		"the link leads elsewhere": func(f folder) { f.link("link", f.write("secret", "hush")) },
		"another takes its place":  func(f folder) { f.must(os.Rename(f.write("secret", "hush"), f.at("menu"))) },
		"it has grown":             func(f folder) { f.write("menu", "soup and a secret") },
		"it is written over":       func(f folder) { f.must(os.WriteFile(f.at("menu"), []byte("hush"), 0o600)) },
		"it is gone":               func(f folder) { f.must(os.Remove(f.at("menu"))) },
		"a missing one appears":    func(f folder) { f.write("missing", "hush") },
	} {
		inBothForms(t, name, func(h *host) {
			f := newFolder(h.t)
			g := h.sending(f.link("link", f.write("menu", "soup")), f.at("missing"))
			a := h.startAt(h.t.Context(), g, toAlice("a"))
			change(f)
			h.must(h.answer(a, approval.AllowOnce))
			h.wantErr(a.err(), approval.ErrNotPending)
			h.wantRow("a", approval.Failed, "not_pending")
			h.wantRuns()
		})
	}
}

func TestFilesThatNoCardCouldShow(t *testing.T) {
	for name, files := range map[string][]string{
		"too many":   slices.Repeat([]string{"a"}, 129),
		"a long one": {"/" + string(slices.Repeat([]byte("./"), 2048)) + "a"},
	} {
		inBothForms(t, name, func(h *host) {
			h.wantErr(h.startAt(h.t.Context(), h.sending(files...), toAlice("")).err(), approval.ErrInputTooLargeToApprove)
			h.wantNoTrace()
		})
	}
}
