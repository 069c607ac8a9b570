package handle_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/handle"
)

var cleanings = []struct{ name, in, want string }{
	{"spaces around", " \t+14155550123\r\n", "+14155550123"},
	{"invisible characters around", "\ufeff\u202asam@example.com\u202c\u00a0", "sam@example.com"},
	{"filter suffix", "+14155550123(smsft)", "+14155550123"},
	{"filter suffix for promotions", "64039(smsfp)", "64039"},
	{"filter suffix with a category", "64039(smsft_az)", "64039"},
	{"filter suffix between spaces", "sam@example.com (filtered) ", "sam@example.com"},
	{"digits in final brackets are no suffix", "415 555 (0123)", "4155550123"},
	{"a stray closing bracket", "415 555 0123)", "4155550123"},
	{"closing brackets first", "))415 555 0123", "4155550123"},
	{"exactly 320 bytes", strings.Repeat("a", 308) + "@example.com", strings.Repeat("a", 308) + "@example.com"},

	{"mailto in any case", "MailTo: Sam@Example.COM", "sam@example.com"},
	{"accented capitals", "JOSÉ@MÜLLER.example", "josé@müller.example"},
	{"both Greek sigmas", "Σσς@example.com", "σσσ@example.com"},
	{"Kelvin sign is not k", "\u212aim@example.com", "\u212aim@example.com"},
	{"long s is not s", "ſam@example.com", "ſam@example.com"},
	{"Turkish i is not i", "İı@example.com", "İı@example.com"},
	{"dots, tags and other punctuation", "a.z+09_o'n@my-host.example", "a.z+09_o'n@my-host.example"},
	{"combining mark", "jose\u0301@example.com", "jose\u0301@example.com"},
	{"invisible character inside an email", "sam\u200b@example.com", "sam@example.com"},

	{"separators", "+1 (415)\t555-01.2/3", "+14155550123"},
	{"plus inside brackets", "(+44) 7700 900123", "+447700900123"},
	{"bidi marks and odd spaces", "\u202a+1\u00a0415\u202f555\u200e0123\u202c", "+14155550123"},
	{"dashes", "4\u20101\u20155\u22125\u30fc550123", "4155550123"},
	{"full-width", "＋１（４１５）５５５－０１２９", "+14155550129"},
	{"Arabic-Indic", "٠١٢٣٤٥٦٧٨٩", "0123456789"},
	{"Persian", "۰۱۲۳۴۵۶۷۸۹", "0123456789"},
	{"wait for a dial tone", "8~10 44 7700 900123", "810447700900123"},
	{"full-width wait for a dial tone", "８～10 44 7700 900123", "810447700900123"},
	{"tel in any case", "TEL:+1-415-555-0123", "+14155550123"},
	{"context goes in front", "tel:555-0123;phone-context=+1-415", "+14155550123"},
	{"context of one digit", "tel:4155550123;phone-context=+1", "+14155550123"},
	{"extension before context", "tel:4155550123;ext=45;phone-context=+1", "+14155550123"},
	{"extension after context", "tel:4155550123;phone-context=+1;ext=45", "+14155550123"},
	{"context after a whole number", "tel:+14155550123;phone-context=+44", "+14155550123"},
	{"a hash", "(415) 555-0123 #12", "4155550123"},
	{"a pause", "+14155550123,,89", "+14155550123"},
	{"a long pause and a final hash", "+14155550123,,,,123456#", "+14155550123"},
	{"a subaddress", "tel:+14155550123;isub=123", "+14155550123"},
	{"a subaddress and an extension", "tel:+14155550123;ext=4;ISUB=123", "+14155550123"},
	{"a doubled suffix", "55501(smsft)(smsft)", "55501"},
	{"ext.", "(415) 555-0123 ext. 45", "4155550123"},
	{"extension after a comma", "415-555-0123, Extension: 90", "4155550123"},
	{"x", "415-555-0123X4", "4155550123"},
	{"full-width extension digits", "415-555-0123 x４５", "4155550123"},
	{"one digit after a semicolon", "4155550123;4", "4155550123"},
	{"six digits after a semicolon", "4155550123;123456", "4155550123"},

	{"bracketed trunk zero", "+49 (0)30 123456", "+4930123456"},
	{"bracketed trunk zero after an exit code", "0011 49 (0)30 123456", "00114930123456"},
	{"bracketed zero in Italy", "+39 (0)6 1234 5678", "+390612345678"},
	{"bracketed zero in Italy after an exit code", "0039 (0)6 1234 5678", "00390612345678"},
	{"bracketed zero that may be Gabon's", "00241 (0)6 03 12 34", "0024106031234"},
	{"bracketed zero in a national number", "(0)20 7946 0958", "02079460958"},
	{"bracketed zero later on", "+49 30 (0)123456", "+49300123456"},
	{"bracketed zero later on, after an exit code", "0049 30 (0)123456", "0049300123456"},
	{"bracketed zero after no real code", "+999 (0)123456", "+9990123456"},
	{"a second zero before a stray bracket", "+49 (0)0)30 123456", "+49030123456"},
	{"bracketed zero with an area code", "+49 (030) 123456", "+49030123456"},

	{"three digits", "611", "611"},
	{"three digits after a plus", "+611", "+611"},
	{"longest national number", "012345678901234567", "012345678901234567"},
	{"longest after a plus", "+12345678901234567890", "+12345678901234567890"},
	{"longer, but after an exit code", "0011 62 12345678901234567", "00116212345678901234567"},
	{"longer, but after a calling code", "62 12345678901234567", "6212345678901234567"},

	{"business id", "URN:BIZ:0A-9z\u200e-Z", "urn:biz:0a-9z-z"},
}

func TestParse(t *testing.T) {
	for _, tt := range cleanings {
		t.Run(tt.name, func(t *testing.T) {
			if diff := cmp.Diff(tt.want, mustParse(t, tt.in).Address()); diff != "" {
				t.Errorf("Parse(%q) (-want +got):\n%s", tt.in, diff)
			}
		})
	}
}

const (
	wantOne      = "not a name or a list"
	wantDigits   = "too few or too many digits"
	wantEmail    = "a name, an @ and a domain"
	wantShort    = "at most 320 bytes"
	wantBusiness = "business id"
)

var refusals = []struct{ name, in, want string }{
	{"nothing", "", wantDigits},
	{"only a suffix", "(smsft)", wantDigits},
	{"a name", "Sam Jones", wantOne},
	{"a name outside ASCII", "Зоя", wantOne},
	{"bytes that are not UTF-8", "\xd0\xd0\xd0", wantOne},
	{"a name and a number", "Sam 4155550123", wantOne},
	{"letters for digits", "1-800-FLOWERS", wantOne},
	{"a note in brackets", "4155550123 (work)", wantOne},
	{"a note after a filter's name", "4155550123(smsft_2)", wantOne},
	{"321 bytes", strings.Repeat("a", 309) + "@example.com", wantShort},
	{"321 bytes of mostly space", "611" + strings.Repeat(" ", 318), wantShort},
	{"too long in lower case", strings.Repeat("Ⱥ", 110) + "@example.com", wantShort},

	{"numbers with a comma", "4155550123, 4155550124", wantOne},
	{"short codes with a comma", "64039,64040", wantOne},
	{"numbers with a semicolon", "5550123;5550124", wantOne},
	{"numbers on two lines", "5550123\n5550124", wantOne},
	{"numbers with two pluses", "+14155550123 +14155550124", wantOne},
	{"numbers run together", "4155550123 4155550124", wantDigits},
	{"two digits", "61", wantDigits},
	{"two digits after a plus", "+61", wantDigits},
	{"too long for a national number", strings.Repeat("3", 19), wantDigits},
	{"too long after a plus", "+123456789012345678901", wantDigits},
	{"a number after a hash", "4155550123 #4155550124", wantOne},
	{"a number after a pause", "4155550123,,4155550124", wantOne},
	{"a list of short codes", "22000,32665", wantOne},
	{"a hash alone", "4155550123#", wantOne},
	{"an empty subaddress", "4155550123;isub=", wantOne},
	{"two subaddresses", "4155550123;isub=1;isub=2", wantOne},
	{"two extensions", "4155550123 x4;5", wantOne},
	{"a label without an extension", "4155550123 ext.", wantOne},
	{"a semicolon without an extension", "4155550123;", wantOne},
	{"words after an extension", "4155550123 x45 home", wantOne},
	{"a late tilde", "4155550123~45", wantOne},
	{"a domain as context", "tel:7042;phone-context=example.com", wantOne},
	{"a context without a plus", "tel:5550123;phone-context=415", wantOne},
	{"a context without digits", "tel:5550123;phone-context=+", wantOne},
	{"a context with letters", "tel:5550123;phone-context=+1a", wantOne},
	{"an empty context", "tel:5550123;phone-context=", wantOne},
	{"two contexts", "tel:5550123;phone-context=+1;phone-context=+44", wantOne},
	{"a context alone", "tel:;phone-context=+14155550123", wantDigits},

	{"a list of emails", "sam@example.com,kim@example.com", wantEmail},
	{"a name and an email", "Sam <sam@example.com>", wantEmail},
	{"no name", "@example.com", wantEmail},
	{"no domain", "sam@", wantEmail},
	{"one label", "sam@example", wantEmail},
	{"an empty first label", "sam@.example.com", wantEmail},
	{"an empty middle label", "sam@example..com", wantEmail},
	{"an empty last label", "sam@example.com.", wantEmail},
	{"mailto with a subject", "mailto:sam@example.com?subject=hi", wantEmail},
	{"a wide space in an email", "sam\u3000jones@example.com", wantEmail},
	{"a control in an email", "sam\u0080@example.com", wantEmail},
	{"bad UTF-8 in an email", "sam\xff@example.com", wantEmail},

	{"a business without an id", "urn:biz:", wantBusiness},
	{"two business ids", "urn:biz:0a urn:biz:0b", wantBusiness},
	{"a business id outside ASCII", "urn:biz:\u212a", wantBusiness},
}

func TestParseRefuses(t *testing.T) {
	for _, tt := range refusals {
		t.Run(tt.name, func(t *testing.T) {
			h, err := handle.Parse(tt.in)
			if err == nil || h != (handle.Handle{}) {
				t.Fatalf("Parse(%q) = %q, %v; want the zero Handle and an error", tt.in, h.Address(), err)
			}
			if got := err.Error(); !strings.Contains(got, tt.want) || tt.in != "" && strings.Contains(got, tt.in) {
				t.Errorf("Parse(%q): error = %q, want it to say %q and not to repeat the input", tt.in, got, tt.want)
			}
			if handle.Same(tt.in, tt.in, 0) || handle.Same("611", tt.in, 0) {
				t.Errorf("Same is true for %q, which does not parse", tt.in)
			}
		})
	}
}

func TestAccountCode(t *testing.T) {
	tests := []struct {
		name, login string
		want        handle.CallingCode
	}{
		{"one digit", "P:+14155550100", 1},
		{"two digits, in lower case", "p:+447700900123", 44},
		{"three digits", "P:+24740123", 247},
		{"no prefix", "+33639981234", 33},
		{"spaces around", " P:+14155550100 ", 1},
		{"an email", "E:sam@example.com", 0},
		{"an email that begins like a number", "P:+14155550100@example.com", 0},
		{"a national number", "P:4415550100", 0},
		{"no such code", "P:+9995550100", 0},
		{"a zero before the code", "P:+0447700900123", 0},
		{"nothing", "", 0},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := handle.AccountCode(tt.login); got != tt.want {
				t.Errorf("AccountCode(%q) = %d, want %d", tt.login, got, tt.want)
			}
		})
	}
}
