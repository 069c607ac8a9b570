package window_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

const quoted = `"(?:[^"\\]|\\["\\])+"`

var (
	headerGrammar = regexp.MustCompile(`^window complete=true stop_reason=none elements=2 visited=2 children_omitted=0 ` +
		`sparse=true sparse_reason=few_elements order=(?:document|content_first) bundle_id=com\.example\.notes window_id=7` +
		` app(?:=` + quoted + `|_chars=\d+)(?: window_title(?:=` + quoted + `|_chars=\d+))?$`)
	lineGrammar = regexp.MustCompile(`^\w{1,64}(?:/\w{1,64})?(?: label(?:=` + quoted + `|_chars=\d+))?(?: value(?:=` + quoted + `|_chars=\d+))?` +
		`(?: redacted)? actions=press fp=[0-9a-f]{8} ref=(?:a:[\w.:-]{1,80}|n:\w+:` + quoted + `|p:[01])$`)
	urlWithQuery = regexp.MustCompile(`(?:[a-z]://|[a-z]\.com/)[^ ]*[?#]`)
)

// FuzzText puts one text in every place where an app can put text, and also
// around a URL that has a secret in its query.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"", "plain", "a\nAXButton label=\"b\"", `" secure x="`, `\`, "\u202Ea\u2066\u2028", "\xff\xe2\x80", "\U000E0041",
		"ht\u200Btps://a:b@c.com/d?e#f", "x@", "/?", "[::1]", strings.Repeat("long ", 70),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		const secret = "☃" // which no hash or number can spell
		if strings.Contains(strings.ToValidUTF8(s, " "), secret) || strings.Contains(s, "AXSecureTextField") {
			t.Skip("the text is what the checks look for")
		}
		link := s + "https://example.com/" + strings.Join(strings.FieldsFunc(s, breaksAToken), "") + "?" + secret
		d := showing(win(s,
			el(s).sub(s).titled(s).valued(s).id(s).can("AXPress", s+"?"),
			button(link).valued(link).id(link)))
		d.apps[0].Name = "a" + s
		out := mustRead(t, d).String()

		lines := strings.Split(out, "\n")
		if len(lines) != 3 || !headerGrammar.MatchString(lines[0]) || !lineGrammar.MatchString(lines[1]) || !lineGrammar.MatchString(lines[2]) {
			t.Fatalf("a line or a field was forged:\n%s", out)
		}
		if !utf8.ValidString(out) || strings.ContainsFunc(strings.Join(lines, ""), misleads) {
			t.Errorf("a control character survived: %q", out)
		}
		if strings.Contains(out, "?"+secret) || urlWithQuery.MatchString(out) {
			t.Errorf("a query survived:\n%s", out)
		}
	})
}

func breaksAToken(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == utf8.RuneError
}

func misleads(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}
