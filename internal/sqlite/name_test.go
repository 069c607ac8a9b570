package sqlite

import (
	"strings"
	"testing"
)

func TestOnlyDarwinNamesItsLocking(t *testing.T) {
	for _, c := range []struct{ goos, params, want string }{
		{"darwin", "mode=ro", "mode=ro&vfs=unix-posix"},
		{"darwin", "", "vfs=unix-posix"},
		{"linux", "mode=ro", "mode=ro"},
	} {
		name, err := sourceName(c.goos, "chat.db", c.params)
		if _, got, _ := strings.Cut(name, "chat.db?"); err != nil || got != c.want {
			t.Errorf("on %s: got %q, %v, want the parameters %q", c.goos, name, err, c.want)
		}
	}
}
