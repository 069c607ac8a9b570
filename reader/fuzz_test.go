package reader

import (
	"errors"
	"testing"
)

func FuzzMarkAndCursor(f *testing.F) {
	for _, seed := range []string{"m1.2.790160402000000000.0.0.RzI", "m1.0.5.3.5.", "790160400000000000.3", "+1.2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if p, err := Mark(s).parse(); err == nil && p.mark() != Mark(s) || err != nil && !errors.Is(err, ErrBadArgument) {
			t.Errorf("as a mark: %+v, %v", p, err)
		}
		if p, err := Cursor(s).parse(); err == nil && s != "" && cursorAt(p) != Cursor(s) || err != nil && !errors.Is(err, ErrBadArgument) {
			t.Errorf("as a cursor: %+v, %v", p, err)
		}
		want := progress{id: int64(len(s)), guid: s[:min(len(s), 1024)], newest: -1}
		if got, err := want.mark().parse(); got != want || err != nil {
			t.Errorf("as a GUID: %+v, %v", got, err)
		}
	})
}
