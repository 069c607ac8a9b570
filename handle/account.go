package handle

// A CallingCode is the country calling code of the account that sends, such as
// 1 or 44. Zero means that the account does not decide, as when it is an email
// address, so that a national number could belong to any country.
type CallingCode uint16

// AccountCode returns the calling code of a Messages login: 1 for
// "P:+14155550100". The "P:" may be in either case, or absent. An email login,
// a national number and anything that it cannot read give 0.
func AccountCode(login string) CallingCode {
	login, _ = cutPrefixFold(trimBlank(login), "p:")
	var buf numberBuffer
	text, kind, err := clean(buf[:0], login)
	if err != nil || kind != plusNumber {
		return 0
	}
	if p, _ := cutCode(string(text[len("+"):])); p != nil {
		return p.code
	}
	return 0
}

// unassigned is the plan of a calling code that no country has.
var unassigned plan

// plan returns the account's numbering plan, or nil for no account. A code that
// does not exist is still an account: it must not widen a match to every country.
func (c CallingCode) plan() *plan {
	switch {
	case c == 0:
		return nil
	case int(c) >= len(plans) || plans[c] == nil:
		return &unassigned
	}
	return plans[c]
}
