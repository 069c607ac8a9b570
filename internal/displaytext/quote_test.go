package displaytext_test

import (
	"testing"

	"github.com/sendproof/sendproof/internal/displaytext"
)

func TestQuote(t *testing.T) {
	for _, tc := range []struct{ name, in, want string }{
		{"nothing", ``, `""`},
		{"a quote cannot end the field", `a" secure x="`, `"a\" secure x=\""`},
		{"a backslash cannot escape the closing quote", `a\`, `"a\\"`},
		{"emoji stay readable", "👩\u200D💻", "\"👩\u200D💻\""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := displaytext.Quote(tc.in); got != tc.want {
				t.Errorf("Quote(%q) = %s, want %s", tc.in, got, tc.want)
			}
		})
	}
}
