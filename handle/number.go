package handle

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minDigits = 3 // as in a short code like 611

	// maxUnlabelledExtension keeps "number;number" from passing as one number
	// with an extension.
	maxUnlabelledExtension = 6
)

// A numberBuffer holds any cleaned number. Its size is also the most that Go
// converts to a string on the stack, which is why Same does not allocate.
type numberBuffer [32]byte

// asCleanNumber returns s as it is if it is a number that needs no cleaning, as
// nearly every stored one is. Otherwise it returns the zero spelling.
func asCleanNumber(s string) spelling {
	k, digits := bareNumber, s
	if s != "" && s[0] == '+' {
		k, digits = plusNumber, s[1:]
	}
	if len(digits) < minDigits || len(digits) > maxNational {
		return spelling{}
	}
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return spelling{}
		}
	}
	return spelling{k, s}
}

// cleanNumber writes the number in s to buf, which must be empty, as ASCII
// digits after an optional plus sign.
func cleanNumber(buf []byte, s string) ([]byte, error) {
	s, _ = cutPrefixFold(s, "tel:")
	buf, tail := appendNumber(buf, s)
	if tail != "" {
		context, ok := readTail(tail)
		if !ok {
			return nil, errAddress
		}
		if context != "" && len(buf) > 0 && buf[0] != '+' {
			// Only a context such as "+44" says where a number belongs. A
			// domain name stands for somebody's private exchange.
			if buf, tail = appendNumber(buf[:0], context); tail != "" || len(buf) < 2 || buf[0] != '+' {
				return nil, errAddress
			}
			buf, _ = appendNumber(buf, s)
		}
	}
	if !plausible(buf) {
		return nil, errDigits
	}
	return buf, nil
}

// appendNumber appends the number at the start of s, and returns the rest of s
// from the first character that cannot be part of it.
func appendNumber(buf []byte, s string) (_ []byte, tail string) {
	opened := 0 // the length of buf at the bracket that is open, if one is
	for i, size := 0, 0; i < len(s); i += size {
		size = 1
		if c := s[i]; '0' <= c && c <= '9' { // nearly all of the input, so tried before decoding
			buf = append(buf, c)
			continue
		}
		r := rune(s[i])
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s[i:])
			r = toASCII(r)
		}
		switch r {
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			buf = append(buf, byte(r))
		case ' ', '\t', '-', '.', '/':
		case '(':
			opened = len(buf)
		case ')':
			// This is decided here because the brackets say more than the digits
			// can: in Germany a number has a possible length with or without.
			if string(buf[opened:]) == "0" && precedesTrunkZero(string(buf[:opened])) {
				buf = buf[:opened]
			}
			opened = 0
		case '+':
			if len(buf) > 0 {
				return buf, s[i:]
			}
			buf = append(buf, '+')
		case '~': // the wait for a dial tone in "8~10"; any later, an extension
			if len(buf) != 1 {
				return buf, s[i:]
			}
		default:
			return buf, s[i:]
		}
	}
	return buf, ""
}

// toASCII returns the ASCII character that r stands for in a number, or else r.
func toASCII(r rune) rune {
	switch {
	case '！' <= r && r <= '～': // full-width
		return r - '！' + '!'
	case '\u0660' <= r && r <= '\u0669': // Arabic-Indic
		return r - '\u0660' + '0'
	case '\u06f0' <= r && r <= '\u06f9': // as written in Persian and Urdu
		return r - '\u06f0' + '0'
	case '\u2010' <= r && r <= '\u2015', r == '\u2212', r == '\u30fc': // dashes, minus, and Japanese keyboards' dash
		return '-'
	case unicode.Is(unicode.Zs, r), isInvisible(r):
		return ' '
	}
	return r
}

// readTail reads what may follow a number: one extension, one subaddress and
// one phone-context, in any order. It returns the context, if any.
func readTail(tail string) (context string, ok bool) {
	extensions, subaddresses := 0, 0
	tail = strings.TrimPrefix(tail, ";")
	for more := true; more; { // strings.SplitSeq would move the caller's string to the heap
		var field string
		field, tail, more = strings.Cut(tail, ";")
		field = trimBlank(field)
		if value, ok := cutPrefixFold(field, "phone-context="); ok && value != "" && context == "" {
			context = value
		} else if value, ok := cutPrefixFold(field, "isub="); ok && countDigits(value) > 0 {
			subaddresses++
		} else if isExtension(field) {
			extensions++
		} else {
			return "", false
		}
	}
	return context, extensions <= 1 && subaddresses <= 1
}

// isExtension reports whether s is a label and digits, or a few digits alone, or
// a few after the keys that make a phone wait. One comma could be a list's.
func isExtension(s string) bool {
	labelled := trimBlank(strings.TrimPrefix(s, ","))
	for _, label := range [...]string{"extension", "ext", "x"} {
		if rest, ok := cutPrefixFold(labelled, label); ok {
			return countDigits(strings.TrimLeft(rest, ".:=")) > 0
		}
	}
	if strings.HasPrefix(s, ",,") {
		s = strings.TrimSuffix(strings.TrimLeft(s, ","), "#")
	} else if rest, ok := strings.CutPrefix(s, "#"); ok {
		s = strings.TrimSuffix(rest, "#")
	}
	n := countDigits(s)
	return 0 < n && n <= maxUnlabelledExtension
}

// countDigits returns how many digits s has, or 0 if it has anything but digits
// and spaces.
func countDigits(s string) int {
	n := 0
	for _, r := range s {
		if r = toASCII(r); '0' <= r && r <= '9' {
			n++
		} else if r != ' ' {
			return 0
		}
	}
	return n
}

// plausible reports whether text has the length of one number, rather than of a
// fragment or of two numbers run together.
func plausible(text []byte) bool {
	switch {
	case len(text) < minDigits, len(text) > len(numberBuffer{}):
		return false
	case text[0] == '+':
		n := len(text) - len("+")
		return minDigits <= n && n <= maxCodeDigits+maxNational
	case len(text) <= len("0")+maxNational:
		return true
	}
	digits := string(text)
	for exit := range everyExit {
		if _, ok := afterExit(digits, exit); ok {
			return true
		}
	}
	return splitInternational(digits).possible()
}

// precedesTrunkZero reports whether a "(0)" after head is a trunk prefix shown
// for callers at home. Head must be a plus sign or an exit code, then a calling
// code, and there must be no way to read it as a code whose zero counts.
func precedesTrunkZero(head string) bool {
	if code, ok := strings.CutPrefix(head, "+"); ok {
		p, rest := cutCode(code)
		return p != nil && rest == "" && !p.keepsZero()
	}
	found := false
	for exit := range everyExit {
		code, ok := cutExit(head, exit)
		if !ok {
			continue
		}
		if p, rest := cutCode(code); p != nil && rest == "" {
			if p.keepsZero() {
				return false
			}
			found = true
		}
	}
	return found
}
