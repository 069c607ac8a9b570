package handle

// Match reports whether a and b name one address when the sending account has
// the given calling code. It is symmetric but not transitive: with no account,
// "2673618369" matches both "+12673618369" and "+912673618369". See [Pick].
//
// Email addresses and business ids match when they are ==. A number is
// international if it has a plus sign, or if an exit code leads to a real
// calling code and a possible length. Otherwise it is national. Then:
//
//  1. Two international numbers match when their digits are equal, apart from
//     a trunk zero after the calling code, and the 1 of Mexico's "+521".
//  2. Two national numbers or short codes match when their digits are equal
//     or, with an account, differ by its country's trunk prefix.
//  3. A national number matches an international one when, without that
//     country's trunk prefix, it is all that follows the calling code. The
//     country must be the account's; with no account, any will do.
//  4. Eleven or more digits match the same digits after a plus sign, unless
//     they could be a national number in the account's country.
//
// The package's README lists the exit codes, the trunk prefixes, and the local
// forms of Argentina, Brazil, Gabon and Italy.
func Match(a, b Handle, account CallingCode) bool {
	return match(a.spelling(), b.spelling(), account.plan())
}

// Same parses a and b and reports whether they [Match]. It is false if either
// does not parse. It does not allocate for phone numbers.
func Same(a, b string, account CallingCode) bool {
	var bufA, bufB numberBuffer
	x, y := asCleanNumber(a), asCleanNumber(b)
	if x.kind == none {
		text, kind, err := clean(bufA[:0], a)
		if err != nil {
			return false
		}
		x = spelling{kind, string(text)}
	}
	if y.kind == none {
		text, kind, err := clean(bufB[:0], b)
		if err != nil {
			return false
		}
		y = spelling{kind, string(text)}
	}
	return match(x, y, account.plan())
}

// MayMatch reports whether a and b [Match] under some calling code or with no
// account. Use it when the account is not known yet and a missed match costs
// more than a wrong one, as in asking whether a message may have been sent
// already.
func MayMatch(a, b Handle) bool {
	if a.Key() != b.Key() {
		return false
	}
	x, y := a.spelling(), b.spelling()
	if match(x, y, nil) {
		return true
	}
	if a.kind != bareNumber && b.kind != bareNumber {
		return false // no account could change how either is read
	}
	for _, home := range &plans {
		if home != nil && match(x, y, home) {
			return true
		}
	}
	return false
}

// match is Match for an account at home, which is nil for no account.
func match(a, b spelling, home *plan) bool {
	if a == b {
		return a.kind != none
	}
	if !a.kind.isNumber() || !b.kind.isNumber() {
		return false
	}
	fullA, okA := a.international(home)
	fullB, okB := b.international(home)
	switch {
	case okA && okB:
		return fullA == fullB
	case okA:
		return matchMixed(fullA, b.text, home)
	case okB:
		return matchMixed(fullB, a.text, home)
	case home == nil:
		return false
	}
	var bufA, bufB numberBuffer
	return string(home.appendNational(bufA[:0], a.text)) == string(home.appendNational(bufB[:0], b.text))
}

// matchMixed reports whether digits, which are not international, name n.
func matchMixed(n international, digits string, home *plan) bool {
	inReach := n.plan != nil && (n.plan == home || home == nil && !n.plan.global)
	if inReach && len(n.national) >= keyDigits {
		var buf numberBuffer
		if string(n.plan.appendNational(buf[:0], digits)) == n.national || n.lostItalianZero(digits) {
			return true
		}
	}
	whole, ok := withoutPlus(digits, home)
	return ok && whole == n
}
