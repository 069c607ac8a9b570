package handle

import "strings"

// A plan says how the numbers under one calling code are written and dialled.
type plan struct {
	code        CallingCode
	lengths     lengthSet // of what may follow the calling code
	subscriber  lengthSet // of mobile and fixed-line numbers alone
	trunks      []string  // dialled before a number at home; the longest first
	exits       []string  // dialled before a calling code; x is any digit
	zeroIsTrunk bool      // 0 is the trunk prefix, and no number begins with a single 0
	global      bool      // belongs to no country, like +800
}

// A lengthSet has bit n set if it contains n.
type lengthSet uint32

func (s lengthSet) has(n int) bool { return s>>n&1 != 0 }

// trimTrunk returns digits without the trunk prefix of p's country, if it has
// that prefix and a possible length is left.
func (p *plan) trimTrunk(digits string) string {
	for _, trunk := range p.trunks {
		rest, ok := strings.CutPrefix(digits, trunk)
		if !ok || !p.lengths.has(len(rest)) {
			continue
		}
		// Unlike 0, a trunk such as Russia's 8 also begins real numbers.
		if trunk[0] == '0' || !p.subscriber.has(len(digits)) {
			return rest
		}
	}
	return digits
}

// appendNational appends what would follow the calling code if digits were
// dialled in p's country.
func (p *plan) appendNational(buf []byte, digits string) []byte {
	if local, ok := p.appendLocal(buf, digits); ok {
		return local
	}
	return append(buf, p.trimTrunk(digits)...)
}

// cutExit is strings.CutPrefix for an exit code, in which x is any digit.
func cutExit(digits, exit string) (rest string, ok bool) {
	if len(digits) < len(exit) {
		return digits, false
	}
	for i := range len(exit) {
		if exit[i] != digits[i] && exit[i] != 'x' {
			return digits, false
		}
	}
	return digits[len(exit):], true
}

// everyExit yields the exit codes of all countries, some of them many times.
// It takes no number to cut them from, because whatever is passed to yield
// escapes to the heap.
func everyExit(yield func(exit string) bool) {
	for _, p := range &plans {
		if p == nil {
			continue
		}
		for _, exit := range p.exits {
			if !yield(exit) {
				return
			}
		}
	}
}
