package applescript

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/osascripttest"
)

func TestEveryCallSweeps(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for name, call := range map[string]func(Sender){
		"a text":                      func(s Sender) { _ = s.Send(t.Context(), secret) },
		"a refused message":           func(s Sender) { _ = s.Send(t.Context(), confirm.Message{}) },
		"Services":                    func(s Sender) { _, _ = s.Services(t.Context()) },
		"Services, running no script": func(s Sender) { _, _ = s.Services(ended) },
	} {
		t.Run(name, func(t *testing.T) {
			osascripttest.Install(t)
			root := filepath.Join(os.Getenv("HOME"), "Library", "Messages", "sendproof")
			call(Sender{})
			expectEmpty(t, os.Getenv("HOME")) // a sweep makes no StageDir

			folder := func(path string) string {
				must(t, os.MkdirAll(filepath.Join(path, "inside"), 0o700))
				return path
			}
			leftEnvelope := func() string {
				e, err := newEnvelope([]string{"a secret"})
				must(t, err)
				return string(e)
			}
			left := []struct {
				path  string
				age   time.Duration
				swept bool
			}{
				{folder(filepath.Join(root, "sendproof-old")), 25 * time.Hour, true},
				{folder(filepath.Join(root, "sendproof-recent")), 23 * time.Hour, false},
				{folder(filepath.Join(root, "not-ours")), 25 * time.Hour, false},
				{folder(filepath.Join(os.TempDir(), "sendproof-message-folder")), 25 * time.Hour, false},
				{leftEnvelope(), 2 * time.Minute, true},
				{leftEnvelope(), 0, false}, // another process may be about to read it
			}
			for _, l := range left {
				must(t, os.Chtimes(l.path, time.Time{}, time.Now().Add(-l.age)))
			}
			call(Sender{})
			for _, l := range left {
				if _, err := os.Stat(l.path); (err != nil) != l.swept {
					t.Errorf("%s, %v old: want swept = %v, got %v", filepath.Base(l.path), l.age, l.swept, err)
				}
			}
		})
	}
}
