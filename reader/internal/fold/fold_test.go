package fold

import (
	"bytes"
	"testing"
	"unicode/utf8"
)

func FuzzWords(f *testing.F) {
	for _, seed := range []string{"Un CAFE\u0301 à “Łódź”", "한 が\u3099", "a\xffb", "@AZ[`az{ ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ABCDEFGE\u0301 noir", "\x80", "\u0301"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if fast, slow := appendFolded(nil, []byte(s)), appendFoldedRunes(nil, s); !bytes.Equal(fast, slow) {
			t.Errorf("folded to %+q, and rune by rune to %+q", fast, slow)
		}
		if utf8.ValidString(s) && !WordsOf(s).AreIn([]byte("before "+s+" after")) {
			t.Errorf("%+q is not found in itself", s)
		}
	})
}
