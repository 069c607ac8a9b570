package reader

import (
	"errors"
	"reflect"
	"testing"

	"github.com/sendproof/sendproof/reader/internal/mark"
)

func FuzzMarkAndCursor(f *testing.F) {
	for _, seed := range []string{"m1.2.790160402000000000.0.0.RzI", "m1.0.5.3.5.", "790160400000000000.3", "+1.2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if p, err := Mark(s).parse(); err == nil && p.String() != s || err != nil && !errors.Is(err, ErrBadArgument) {
			t.Errorf("as a mark: %+v, %v", p, err)
		}
		if p, err := Cursor(s).parse(); err == nil && s != "" && cursorAt(p) != Cursor(s) || err != nil && !errors.Is(err, ErrBadArgument) {
			t.Errorf("as a cursor: %+v, %v", p, err)
		}
		row := mark.Row{ID: int64(len(s)), GUID: s[:min(len(s), 1024)], Date: -1}
		want := mark.Progress{}.Pass(row).Tell(row)
		if got, err := Mark(want.String()).parse(); !reflect.DeepEqual(got, want) || err != nil {
			t.Errorf("as a GUID: %+v, %v", got, err)
		}
	})
}
