package cli

import (
	"path/filepath"
	"testing"
	"time"
)

func TestTime(t *testing.T) {
	time.Local = time.FixedZone("CET", 3600)
	for typed, want := range map[string]string{
		"2026-01-15 09:00":          "2026-01-15T09:00:00+01:00",
		" 2026-1-15  9:00:30 ":      "2026-01-15T09:00:30+01:00",
		"2026-01-15T09:00":          "2026-01-15T09:00:00+01:00",
		"2026-01-15t09:00z":         "2026-01-15T09:00:00Z",
		"2026-01-15T09:00:00-05:00": "2026-01-15T09:00:00-05:00",
		"2026-01-15":                "",
		"01/02/2026 09:00":          "",
		"2026-01-15 9:00 pm":        "",
	} {
		var got Time
		if err := got.Set(typed); got.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v, want %q", typed, &got, err, want)
		}
	}
}

func TestPath(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for typed, want := range map[string]string{"~/s.db": filepath.Join(home, "s.db"), "~": home, "~s.db": "~s.db", "a/~/s.db": "a/~/s.db"} {
		var got Path
		if err := got.Set(typed); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v, want %q", typed, got, err, want)
		}
	}
}
