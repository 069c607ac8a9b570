package approval

import (
	"strings"
	"testing"

	"github.com/sendproof/sendproof/handle"
)

// A spelling shares its grant only with an address that is the same in every country.
func FuzzCleanAddress(f *testing.F) {
	for _, typed := range []string{"+1 (415) 555-0101", "415 555 0101", "tel:+44 (0)20 7946 0000 x4", "Max@Example.com", "iMessage;+;chat1"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		clean := cleanAddress(typed)
		if clean == typed {
			return
		}
		if !strings.ContainsAny(clean, "+@") || cleanAddress(clean) != clean {
			t.Errorf("%q became %q", typed, clean)
		}
		for _, account := range []handle.CallingCode{0, 1, 44, 49} {
			if !handle.Same(typed, clean, account) {
				t.Errorf("%q became %q, which is someone else for +%d", typed, clean, account)
			}
		}
	})
}
