package handle

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// cleanEmail writes the email address in s to buf, which must be empty.
func cleanEmail(buf []byte, s string) ([]byte, error) {
	if rest, ok := cutPrefixFold(s, "mailto:"); ok {
		s = trimBlank(rest)
	}
	name, domain, _ := strings.Cut(s, "@")
	buf, ok := appendFolded(buf, name, "!#$%&'*+-./=?^_`{|}~")
	if !ok || len(buf) == 0 {
		return nil, errEmail
	}
	buf = append(buf, '@')
	start := len(buf)
	if buf, ok = appendFolded(buf, domain, "-._"); !ok || !isDomain(buf[start:]) {
		return nil, errEmail
	}
	if len(buf) > maxInput { // a few letters take more bytes in lower case
		return nil, errTooLong
	}
	return buf, nil
}

// appendFolded appends s without its case or its invisible characters. It fails
// at a space, a control, bad UTF-8, or ASCII punctuation that is not allowed.
func appendFolded(buf []byte, s, allowed string) (_ []byte, ok bool) {
	for _, r := range s {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			buf = append(buf, byte(r))
		case isInvisible(r):
		case unicode.IsLetter(r), strings.ContainsRune(allowed, r):
			buf = utf8.AppendRune(buf, fold(r))
		case r <= unicode.MaxASCII, r == utf8.RuneError, unicode.IsSpace(r), unicode.IsControl(r):
			return nil, false
		default:
			buf = utf8.AppendRune(buf, r)
		}
	}
	return buf, true
}

// fold returns the lower case of r, by way of the upper case so that both Greek
// sigmas agree. A lookalike such as the Kelvin sign or the long s stays as it
// is: folding it to ASCII would let one address pass for another.
func fold(r rune) rune {
	folded := unicode.ToLower(unicode.ToUpper(r))
	if r > unicode.MaxASCII && folded <= unicode.MaxASCII {
		return r
	}
	return folded
}

// isDomain reports whether b has two or more labels, none of them empty.
func isDomain(b []byte) bool {
	return bytes.IndexByte(b, '.') > 0 && b[len(b)-1] != '.' && !bytes.Contains(b, []byte(".."))
}
