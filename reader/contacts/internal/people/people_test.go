package people

import (
	"testing"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader/internal/fold"
)

func FuzzTheShortCutsChangeNothing(f *testing.F) {
	for _, s := range []string{
		"", "Alex Chen", " Alex", "Alex  Chen ", "A\tB", "José", "+1 (202) 555-0101", "202 555 01 01", "911", "+911", "2025550101 x4567",
		"sam@example.com", "Sam@example.com", "mailto:sam@example.com", "a@b@c.com", "２０２５５５０１０１", "+44 (0)20 7946 0958",
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if got, want := folded(s), string(fold.WordsOf(s)); got != want {
			t.Errorf("folded(%q) = %q, want %q", s, got, want)
		}
		if h, err := handle.Parse(s); err == nil && addressKey(s) != h.Key() {
			t.Errorf("addressKey(%q) = %q, want %q", s, addressKey(s), h.Key())
		}
	})
}
