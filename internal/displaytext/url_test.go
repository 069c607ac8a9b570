package displaytext_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/displaytext"
)

func TestRedactScrubsURLs(t *testing.T) {
	mixed := func(n int) string { return strings.Repeat("é", n-1) + "1" }
	for _, tc := range []struct{ name, in, want string }{
		{"a query", "https://example.com/reset?token=s", "https://example.com/reset"},
		{"a fragment", "https://example.com/#access=s?x", "https://example.com/"},
		{"tel", "tel:+14155550100?pin=1", "tel:+14155550100"},
		{"mailto keeps its address", "(MailTo:ann@example.com?body=s", "(MailTo:ann@example.com"},
		{"file", "file:///tmp/a.html#s", "file:///tmp/a.html"},
		{"a private scheme", "x-my.app+2:open?key=s", "x-my.app+2:open"},
		{"a scheme with only a query", "magnet:?xt=s", "magnet:"},
		{"no scheme", "see example.com/reset?t=s now", "see example.com/reset now"},
		{"a host with a query", "example.com?t=s", "example.com"},
		{"a host with a fragment", "example.io#s", "example.io"},
		{"a host with a final dot", "example.com./?t=s", "example.com./"},
		{"a host in another script", "пример.рф/?t=s", "пример.рф/"},
		{"a host in punycode", "xn--e1afmkfd.xn--p1ai/?t=s", "xn--e1afmkfd.xn--p1ai/"},
		{"an IPv4 address and port", "192.0.2.1:8080?t=s", "192.0.2.1:8080"},
		{"an IPv6 address", "[::1]/a?t=s", "[::1]/a"},
		{"localhost", "LocalHost/cb?code=s", "LocalHost/cb"},
		{"a bare path", "/reset?t=s", "/reset"},
		{"in brackets", "(https://example.com/a?t=s) <example.com/b#s>", "(https://example.com/a <example.com/b"},
		{"marks before the URL stay", "#why?example.com/a?t=s", "#why?example.com/a"},
		{"split by a zero-width space", "exam\u200Bple.c\u200Bom\u200B/a?t=s", "example.com/a"},
		{"split by a joiner", "example.c\u200Dom/a?t=s", "example.com/a"},
		{"split by a variation selector", "https\uFE0F://intranet?t=s", "https://intranet"},
		{"split by a grapheme joiner", "https\u034F://intranet?t=s", "https://intranet"},

		{"a login", "https://ann:pw@example.com/a", "https://example.com/a"},
		{"a password with an at sign", "ftp://ann:p@w@intranet", "ftp://intranet"},
		{"a password with a slash", "postgres://ann:p/w@db/app?ssl=a@b", "postgres://db/app"},
		{"a password that starts with a slash", "redis://:/pw@example.com", "redis://example.com"},
		{"a password with a slash after an address", "imap://ann@example.org:1p/w@example.com", "imap://example.com"},
		{"a password with a hash", "https://ann:p#w@example.com/a", "https://…"},
		{"a password with a slash and a question mark", "https://ann:p/w?x@example.com/a", "https://…"},
		{"a login before a path with an at sign", "https://ann:pw@example.com/@bob", "https://example.com/@bob"},
		{"a port is no password", "http://web:3000?to=ann@example.com", "http://web:3000"},
		{"a web address that ends inside a password", "https://ann:hunter2", "https://…"},
		{"nor is anything with no at sign", "myapp://open:item?id=1", "myapp://open:item"},
		{"a token as the name", "https://token@example.com", "https://example.com"},
		{"a login with no scheme", "(ann:pw@example.com/a)", "(example.com/a)"},
		{"a login of digits", "123:456@192.0.2.1/", "192.0.2.1/"},
		{"a login after an address scheme", "sip:ann:pw@example.com", "sip:example.com"},
		{"a login in a nested URL", "example.com/to/https://ann:pw@example.org/", "example.com/to/https://example.org/"},

		{"16 letters and digits", "example.com/" + mixed(16) + "/edit", "example.com/…/edit"},
		{"32 letters", "example.com/" + strings.Repeat("a", 32), "example.com/…"},
		{"32 digits", "/" + strings.Repeat("1", 32) + "/" + mixed(16), "/…/…"},
		{"an opaque part that is no host", "myapp://" + mixed(16), "myapp://…"},
		{"a file name is no host", "example.com//" + mixed(16) + ".pdf", "example.com//…"},
		{"a file name at the root is no host", "file:///" + mixed(16) + ".pdf", "file:///…"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			want := displaytext.AppText{Shown: tc.want, Redacted: true}
			if diff := cmp.Diff(want, displaytext.Redact(tc.in)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestRedactLeavesOtherTextAlone(t *testing.T) {
	for name, text := range map[string]string{
		"a question":                  "Ready?",
		"a channel":                   "#general",
		"a colon with nothing after":  "Note: why?",
		"a time":                      "10:30?",
		"a size":                      "1.5GB?",
		"one letter after the dot":    "a.b?",
		"a word ending in localhost":  "notlocalhost?",
		"a slash inside a word":       "and/or?",
		"an email address":            "ann@example.com",
		"a profile":                   "https://example.com/@ann",
		"a profile behind a port":     "https://example.com:8443/@ann@example.org",
		"a profile at an IPv6 host":   "https://[::1]/@ann",
		"a joiner in a harmless URL":  "example.com/می\u200Cروم",
		"15 letters and digits":       "example.com/" + strings.Repeat("é", 14) + "1",
		"31 letters":                  "example.com/" + strings.Repeat("a", 31),
		"31 digits":                   "example.com/" + strings.Repeat("1", 31),
		"a long host":                 "a1b2c3d4e5f6g7h8.example.com/a",
		"a long host after a scheme":  "(https://a1b2c3d4e5f6g7h8.example.com:8443),",
		"a long host after slashes":   "//a1b2c3d4e5f6g7h8.example.com/a",
		"a long word before the host": "x/a1b2c3d4e5f6g7h8/example.com/a",
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(displaytext.AppText{Shown: text}, displaytext.Redact(text)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// FuzzRedact hides a secret in each part of a URL that can hold one, among any
// other text.
func FuzzRedact(f *testing.F) {
	for _, seed := range []string{"", "a", "/", "?", "#", ":", "://", "[", "\u200D", "\xff"} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, around, inside string) {
		const secret = "☃"
		inside = strings.Join(strings.Fields(displaytext.Clean(inside)), "")
		if strings.Contains(displaytext.Clean(around), secret) || strings.Contains(inside, secret) {
			t.Skip("the text holds the secret")
		}
		urls := []string{
			around + "example.com/" + inside + "?" + secret + inside,
			around + "x:y" + inside + "#" + inside + secret,
			around + " https://example.com/" + strings.Repeat("a1", 8) + secret + strings.ReplaceAll(inside, "@", ""),
			around + " https://ann:" + secret + strings.ReplaceAll(inside, "@", "") + secret + "@example.com/",
		}
		for _, url := range urls {
			got := displaytext.Redact(url + " " + around)
			if strings.Contains(got.Shown, secret) || strings.ContainsFunc(got.Shown, unicode.IsControl) {
				t.Errorf("%q is shown as %q", url, got.Shown)
			}
		}
	})
}
