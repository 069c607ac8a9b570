package handle

import "strings"

// This file holds the rules for single countries, which are written by hand.
// Those that only add a prefix are in internal/gentables/exceptions.go.

const (
	italy      CallingCode = 39
	mexico     CallingCode = 52
	argentina  CallingCode = 54
	brazil     CallingCode = 55
	ivoryCoast CallingCode = 225
	benin      CallingCode = 229
	gabon      CallingCode = 241
	congo      CallingCode = 242
	sanMarino  CallingCode = 378
)

// keepsZero reports whether a zero after p's calling code is part of the number.
func (p *plan) keepsZero() bool {
	switch p.code {
	case italy, ivoryCoast, benin, gabon, congo, sanMarino:
		return true
	}
	return false
}

// trimMexicanMobile removes the 1 that Mexico's mobile numbers used to have
// after the calling code, and that old chats still carry.
func (p *plan) trimMexicanMobile(national string) string {
	if p.code == mexico && len(national) == len("1")+10 {
		return strings.TrimPrefix(national, "1")
	}
	return national
}

// appendLocal is appendNational for the national forms that differ from the
// international one by more than a trunk prefix. It fails on all others.
func (p *plan) appendLocal(buf []byte, digits string) (_ []byte, ok bool) {
	switch p.code {
	case argentina:
		if area, subscriber, ok := cutArgentine15(strings.TrimPrefix(digits, "0")); ok {
			return append(append(append(buf, '9'), area...), subscriber...), true
		}
	case brazil:
		if rest, ok := p.cutBrazilianCarrier(digits); ok {
			return append(buf, rest...), true
		}
	case gabon:
		if rest, ok := strings.CutPrefix(digits, "0"); ok && len(rest) == 8 {
			return append(buf, rest...), true
		}
	}
	return buf, false
}

// cutArgentine15 splits a mobile number around the 15 that follows its area
// code. That code is 11, or three or four digits that begin with 2 or 3.
func cutArgentine15(digits string) (area, subscriber string, ok bool) {
	if len(digits) != 10+len("15") {
		return "", "", false
	}
	var n int
	switch {
	case digits[:2] == "11":
		n = 2
	case digits[0] != '2' && digits[0] != '3':
		return "", "", false
	case digits[3:5] == "15":
		n = 3
	default:
		n = 4
	}
	subscriber, ok = strings.CutPrefix(digits[n:], "15")
	return digits[:n], subscriber, ok
}

// cutBrazilianCarrier removes the 0 and the carrier's code from a long-distance
// call. The carriers are known from the exit codes, which are 00 and the same code.
func (p *plan) cutBrazilianCarrier(digits string) (rest string, ok bool) {
	for _, exit := range p.exits {
		if rest, ok := cutExit(digits, exit[len("0"):]); ok && p.subscriber.has(len(rest)) {
			return rest, true
		}
	}
	return digits, false
}

// lostItalianZero reports whether n is the Italian landline digits, stored by
// software that took its zero for a trunk prefix. What is left must not look
// like another landline or like a mobile, which begins with 3.
func (n international) lostItalianZero(digits string) bool {
	rest, ok := strings.CutPrefix(digits, "0")
	return ok && n.plan.code == italy && rest == n.national &&
		n.plan.lengths.has(len(digits)) && rest[0] != '0' && rest[0] != '3'
}
