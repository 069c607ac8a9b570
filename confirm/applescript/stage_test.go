package applescript

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/internal/testing/testbed"
)

// withFile returns a message with a file of this many bytes.
func withFile(t *testing.T, size int) confirm.Message {
	path := filepath.Join(t.TempDir(), "secret.mov")
	must(t, os.WriteFile(path, make([]byte, size), 0o600))
	return confirm.Message{To: person, Files: []string{path}}
}

func TestFilesAreStagedUnderTheirOwnNames(t *testing.T) {
	osascript := osascripttest.Install(t)
	t.Chdir(t.TempDir())
	root := filepath.Join(os.Getenv("HOME"), "Library", "Messages", "sendproof")
	names := []string{"-rf \"it's\"\n.png", "b.pdf"}
	for _, name := range names {
		must(t, os.WriteFile(name, []byte("content of "+name), 0o644))
	}

	must(t, Sender{}.Send(t.Context(), confirm.Message{To: person, Text: " ", Files: names}))

	fields := osascript.Sends()[0].Fields
	if len(fields) != 5 || fields[1] != "" {
		t.Fatalf("want no text and two files, got %q", fields)
	}
	for i, path := range fields[3:] {
		content, err := os.ReadFile(path)
		must(t, err)
		if filepath.Dir(filepath.Dir(path)) != root || filepath.Base(path) != names[i] || string(content) != "content of "+names[i] {
			t.Errorf("%q was staged as %q, holding %q", names[i], path, content)
		}
		if info, _ := os.Stat(filepath.Dir(path)); info.Mode().Perm() != 0o700 {
			t.Errorf("the copies' folder has the mode %v", info.Mode())
		}
	}
}

func TestAFileOfAnySizeIsCopiedWhole(t *testing.T) {
	for _, size := range []int{0, copyChunk, 2*copyChunk + 1} {
		staged, err := Sender{StageDir: t.TempDir()}.stage(t.Context(), withFile(t, size).Files)
		must(t, err)
		info, err := os.Stat(staged.paths[0])
		must(t, err)
		if info.Size() != int64(size) {
			t.Errorf("the copy of %d bytes has %d", size, info.Size())
		}
	}
}

func TestCopyingStopsWithTheContext(t *testing.T) {
	sender, m := Sender{StageDir: t.TempDir()}, withFile(t, 3*copyChunk)
	var copied int64
	halfway := testbed.EndsWhen(t.Context(), func() bool {
		copies, _ := filepath.Glob(filepath.Join(sender.StageDir, "*", "*"))
		for _, path := range copies {
			info, err := os.Stat(path)
			must(t, err)
			copied = info.Size()
		}
		return copied > 0
	})
	if _, err := sender.stage(halfway, m.Files); err == nil || copied != copyChunk {
		t.Errorf("it copied %d bytes, and returned %v", copied, err)
	}
	expectEmpty(t, sender.StageDir)

	osascripttest.Install(t)
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	expect(t, sender.Send(late, m), unsent, "while its files were copied")
}
