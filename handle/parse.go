package handle

import (
	"errors"
	"strings"
	"unicode"
	"unique"
)

// maxInput is the length of the longest email address, in bytes.
const maxInput = 320

// The errors are fixed, since whatever the input was, it may be private.
var (
	errTooLong  = errors.New("handle: expected a phone number or email address of at most 320 bytes")
	errAddress  = errors.New("handle: expected one phone number or email address, not a name or a list")
	errDigits   = errors.New("handle: expected one phone number or email address, but found too few or too many digits")
	errEmail    = errors.New("handle: expected one email address, with a name, an @ and a domain, and nothing around it")
	errBusiness = errors.New("handle: expected letters, digits and hyphens after the prefix of a business id")
)

// Parse reads one phone number, short code, email address or business id.
//
// It ignores surrounding space, invisible format characters, and a suffix such
// as "(smsft)" that Messages adds to a sender it has filtered. Then:
//
//   - An email address loses "mailto:" and its case. No character outside ASCII
//     becomes one inside it. Dots and plus tags are kept.
//   - A business id, "urn:biz:" and a UUID, loses its case.
//   - A number loses "tel:", its separators, the "(0)" of "+44 (0)20…", and a
//     final extension such as "ext. 45", "x45", "#45", ",,45", ";45" or
//     ";ext=45", and a subaddress such as ";isub=123". A
//     phone-context goes in front. Full-width and Arabic-Indic digits become
//     ASCII. It needs three digits, but need not be a number that exists.
//
// Anything else, such as a name, a list or over 320 bytes, is an error. The
// error says what was expected, and never repeats s.
func Parse(s string) (Handle, error) {
	var buf numberBuffer
	text, kind, err := clean(buf[:0], s)
	if err != nil {
		return Handle{}, err
	}
	return Handle{kind, unique.Make(string(text))}, nil
}

// clean writes the cleaned spelling of s to buf, which must be empty.
func clean(buf []byte, s string) (text []byte, k kind, err error) {
	if len(s) > maxInput {
		return nil, none, errTooLong
	}
	s = trimFilterSuffixes(trimBlank(s))
	if strings.IndexByte(s, '@') >= 0 {
		text, err = cleanEmail(buf, s)
		return text, email, err
	}
	if id, ok := cutPrefixFold(s, businessPrefix); ok {
		text, err = cleanBusiness(buf, id)
		return text, business, err
	}
	if text, err = cleanNumber(buf, s); err != nil {
		return nil, none, err
	}
	if text[0] == '+' {
		return text, plusNumber, nil
	}
	return text, bareNumber, nil
}

// trimFilterSuffixes removes them all, since Messages can add one twice.
func trimFilterSuffixes(s string) string {
	for {
		trimmed := trimFilterSuffix(s)
		if len(trimmed) == len(s) {
			return s
		}
		s = trimmed
	}
}

// trimFilterSuffix removes "(filtered)", "(smsft)" or "(smsfp)". The last two
// may carry a category, as in "(smsft_fi)". Other words in brackets stay: they
// are somebody's note, and could change who is meant.
func trimFilterSuffix(s string) string {
	if !strings.HasSuffix(s, ")") {
		return s
	}
	open := strings.LastIndexByte(s, '(')
	if open < 0 {
		return s
	}
	filter, category, _ := strings.Cut(s[open+1:len(s)-1], "_")
	known := filter == "smsft" || filter == "smsfp" || filter == "filtered"
	if !known || strings.ContainsFunc(category, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return s
	}
	return trimBlank(s[:open])
}

// trimBlank removes spaces and invisible characters from both ends of s.
func trimBlank(s string) string {
	if s != "" && isGraphicASCII(s[0]) && isGraphicASCII(s[len(s)-1]) {
		return s
	}
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || isInvisible(r) })
}

func isGraphicASCII(c byte) bool { return '!' <= c && c <= '~' }

// isInvisible reports whether r is a format character, such as the bidi marks
// that come along when a number is copied from Contacts.
func isInvisible(r rune) bool { return unicode.Is(unicode.Cf, r) }

// cutPrefixFold is strings.CutPrefix that ignores ASCII case in s. The prefix
// must be in lower case.
func cutPrefixFold(s, prefix string) (rest string, ok bool) {
	if len(s) < len(prefix) {
		return s, false
	}
	for i := range len(prefix) {
		c := s[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != prefix[i] {
			return s, false
		}
	}
	return s[len(prefix):], true
}
