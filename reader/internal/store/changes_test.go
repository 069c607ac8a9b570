package store

import (
	"testing"

	"howett.net/plist"
)

func FuzzChanges(f *testing.F) {
	seed, err := plist.Marshal(map[string]any{"ec": map[string]any{"0": []any{[]byte("a")}}, "ep": []int{0}, "rp": []int{1}}, plist.BinaryFormat)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, summary []byte) {
		if c, ok := (FullRow{summary: summary}).Changes(); ok != (c != Changes{}) {
			t.Errorf("got %+v, %t", c, ok)
		}
	})
}
