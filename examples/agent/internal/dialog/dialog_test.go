package dialog

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Ask is tested through the server, with a stand-in for osascript.

func TestSweep(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	for _, tc := range []struct {
		name  string
		age   time.Duration
		stays bool
	}{{filePrefix + "1", time.Hour, false}, {filePrefix + "2", 0, true}, {"other", time.Hour, true}} {
		path := filepath.Join(dir, tc.name)
		if os.WriteFile(path, nil, 0o600) != nil || os.Chtimes(path, time.Time{}, time.Now().Add(-tc.age)) != nil {
			t.Fatal("cannot make", tc.name)
		}
		Sweep()
		if _, err := os.Stat(path); (err == nil) != tc.stays {
			t.Errorf("%s: got %v, and want it to stay: %v", tc.name, err, tc.stays)
		}
	}
}
