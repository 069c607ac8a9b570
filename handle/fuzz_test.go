package handle_test

import (
	"slices"
	"testing"

	"github.com/sendproof/sendproof/handle"
)

func FuzzParse(f *testing.F) {
	for _, tt := range slices.Concat(cleanings, refusals) {
		f.Add(tt.in)
	}
	f.Fuzz(func(t *testing.T, s string) {
		h, err := handle.Parse(s)
		if same := handle.Same(s, s, handle.AccountCode(s)); same != (err == nil) {
			t.Fatalf("Same(%q, itself) = %v, but Parse's error is %v", s, same, err)
		}
		if err == nil && mustParse(t, h.Address()) != h {
			t.Errorf("Parse(%q) has the address %q, which parses to something else", s, h.Address())
		}
	})
}

func FuzzMatch(f *testing.F) {
	for _, tt := range rules {
		f.Add(tt.a, tt.b, uint16(tt.account))
	}
	f.Fuzz(func(t *testing.T, a, b string, code uint16) {
		x, errA := handle.Parse(a)
		y, errB := handle.Parse(b)
		if errA == nil && errB == nil {
			account := handle.CallingCode(code)
			checkPair(t, a, b, account, slowMatch(x, y, account))
		}
	})
}
