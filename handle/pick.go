package handle

import (
	"cmp"
	"slices"
)

// A Stored is a handle from the history, with the account that it was used on.
type Stored struct {
	Handle  Handle
	Account CallingCode
}

// Pick returns the indexes of the stored handles that typed matches, each under
// its own account, in one group for each different address. More than one group
// means that typed is ambiguous, and nil that nothing matches. Each index appears
// once; members are in order of index, and groups in order of first member.
//
// Two numbers are different addresses if they are different international
// numbers once each one's account is applied. A national number with no account
// could be any of them, so it neither joins two groups together nor adds to
// their count: it goes with the first that it matches. A short code is one
// address on every account in whose country it is too short to be a number.
func Pick(typed Handle, from []Stored) [][]int {
	var (
		groups     [][]int
		groupOf    = make(map[international]int)
		shortCodes []int
		unplaced   []int // could be any of the groups; or not a number, and so all equal
	)
	for i, s := range from {
		if !Match(typed, s.Handle, s.Account) {
			continue
		}
		switch n, ok := s.resolve(); {
		case ok:
			if g, seen := groupOf[n]; seen {
				groups[g] = append(groups[g], i)
			} else {
				groupOf[n] = len(groups)
				groups = append(groups, []int{i})
			}
		case s.Account != 0 && s.Handle.kind.isNumber():
			shortCodes = append(shortCodes, i)
		default:
			unplaced = append(unplaced, i)
		}
	}

	for _, i := range slices.Concat(shortCodes, unplaced) {
		g := slices.IndexFunc(groups, func(members []int) bool {
			return slices.ContainsFunc(members, func(m int) bool {
				return Match(from[i].Handle, from[m].Handle, from[i].Account)
			})
		})
		switch {
		case g >= 0:
			groups[g] = append(groups[g], i)
		case from[i].Account == 0 && len(groups) > 0:
			groups[0] = append(groups[0], i)
		default:
			groups = append(groups, []int{i})
		}
	}

	for _, members := range groups {
		slices.Sort(members)
	}
	slices.SortFunc(groups, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	return groups
}

// maxShortCode is the most digits in a short code.
const maxShortCode = 6

// resolve returns the international number that s stands for. It fails for a
// national number with no account, a short code, and what is not a number.
func (s Stored) resolve() (n international, ok bool) {
	if !s.Handle.kind.isNumber() {
		return international{}, false
	}
	home := s.Account.plan()
	if n, ok := s.Handle.spelling().international(home); ok || home == nil {
		return n, ok
	}
	digits := s.Handle.Address()
	if n, ok := withoutPlus(digits, home); ok {
		return n, true
	}
	n = international{home, string(home.appendNational(nil, digits))}
	return n, n.possible() || len(digits) > maxShortCode
}
