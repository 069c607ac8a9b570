package handle

import "strings"

const maxCodeDigits = 3

// An international number is one whose country is settled. Two of them are the
// same number exactly when they are ==.
type international struct {
	plan     *plan  // nil if no such calling code exists
	national string // what follows the calling code; without one, every digit
}

func (n international) possible() bool {
	return n.plan != nil && n.plan.lengths.has(len(n.national))
}

// cutCode splits digits after its calling code, or returns nil and all of them.
// No calling code begins another, so there is only one place to split.
func cutCode(digits string) (p *plan, rest string) {
	code := 0
	for i := range min(len(digits), maxCodeDigits) {
		if code = code*10 + int(digits[i]-'0'); code == 0 {
			break
		}
		if p := plans[code]; p != nil {
			return p, digits[i+1:]
		}
	}
	return nil, digits
}

// splitInternational reads the digits that follow a plus sign or an exit code.
func splitInternational(digits string) international {
	p, national := cutCode(digits)
	if p == nil {
		return international{nil, national}
	}
	if rest, ok := strings.CutPrefix(national, "0"); ok && p.lengths.has(len(rest)) {
		// Two zeros begin the freephone numbers of India, Japan and others.
		if p.zeroIsTrunk && rest[0] != '0' || !p.keepsZero() && !p.lengths.has(len(national)) {
			return international{p, rest}
		}
	}
	return international{p, p.trimMexicanMobile(national)}
}

// international returns the number that s spells out in full, with a plus sign
// or an exit code, for an account at home. Home is nil for no account.
func (s spelling) international(home *plan) (n international, ok bool) {
	if s.kind == plusNumber {
		return splitInternational(s.text[len("+"):]), true
	}
	if home != nil {
		fits := 0
		for _, exit := range home.exits {
			if abroad, ok := afterExit(s.text, exit); ok {
				n = abroad
				fits++
			}
		}
		if fits > 0 {
			return n, fits == 1 // between two readings, a miss is safer than a guess
		}
	} else if len(s.text) >= len("011")+10 { // anything shorter could be in Sapporo
		if n, ok := afterExit(s.text, "011"); ok {
			return n, true
		}
	}
	return afterExit(s.text, "00")
}

// afterExit returns the number that follows exit in digits, if it is a possible one.
func afterExit(digits, exit string) (n international, ok bool) {
	rest, ok := cutExit(digits, exit)
	if !ok {
		return international{}, false
	}
	n = splitInternational(rest)
	return n, n.possible()
}

// minWithoutPlus is the fewest digits that are taken for an international number
// that lost its plus sign. Ten are a national number in too many countries.
const minWithoutPlus = 11

// withoutPlus reads digits as an international number that lost its plus sign,
// unless they are too few or could be a national number at home.
func withoutPlus(digits string, home *plan) (n international, ok bool) {
	if len(digits) < minWithoutPlus {
		return international{}, false
	}
	var buf numberBuffer
	if home != nil && home.lengths.has(len(home.appendNational(buf[:0], digits))) {
		return international{}, false
	}
	return splitInternational(digits), true
}
