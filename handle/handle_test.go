package handle_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/handle"
)

// Outboxes store what they derive from keys. If one of these changes, a retry
// after an upgrade no longer finds the earlier send.
func TestKeysNeverChange(t *testing.T) {
	tests := []struct{ name, in, want string }{
		{"international", "+1 (415) 555-0123 x45", "0123"},
		{"national", "07700 900456", "0456"},
		{"five digits", "64039(smsft)", "4039"},
		{"four digits", "4002", "4002"},
		{"three digits", "611", "611"},
		{"three digits after a plus", "+611", "611"},
		{"email", "mailto:JOSÉ@Example.com", "josé@example.com"},
		{"business id", "URN:BIZ:0A-1B", "urn:biz:0a-1b"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := mustParse(t, tt.in).Key(); got != tt.want {
				t.Errorf("the key of %q = %q, want %q", tt.in, got, tt.want)
			}
		})
	}
}

func TestEqualityComparesCleanedSpellings(t *testing.T) {
	h := mustParse(t, "4155550123")
	if h != mustParse(t, "(415) 555-0123") {
		t.Error("separators make two handles unequal")
	}
	if h == mustParse(t, "+14155550123") {
		t.Error("a national and an international spelling are equal")
	}
}

func TestPrintingShowsOnlyTheKind(t *testing.T) {
	tests := []struct {
		h    handle.Handle
		want string
	}{
		{mustParse(t, "+14155550123"), "[phone number]"},
		{mustParse(t, "4155550123"), "[phone number]"},
		{mustParse(t, "sam@example.com"), "[email address]"},
		{mustParse(t, "urn:biz:0a-1b"), "[business id]"},
		{handle.Handle{}, "[no address]"},
	}
	for _, tt := range tests {
		t.Run(tt.want, func(t *testing.T) {
			want := []string{tt.want, "handle.Handle{" + tt.want + "}", tt.want}
			got := []string{fmt.Sprint(tt.h), fmt.Sprintf("%#v", tt.h), slog.AnyValue(tt.h).Resolve().String()}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}

			var out bytes.Buffer
			hidden := struct{ h handle.Handle }{tt.h} // fmt cannot call String here
			for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
				fmt.Fprintf(&out, verb+verb+verb, tt.h, &tt.h, hidden)
			}
			slog.New(slog.NewJSONHandler(&out, nil)).Info("", "h", tt.h, "stored", handle.Stored{Handle: tt.h})
			if address := tt.h.Address(); address != "" && strings.Contains(out.String(), address) {
				t.Errorf("the address was printed: %s", &out)
			}
		})
	}
}
