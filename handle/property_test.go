package handle_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/sendproof/sendproof/handle"
)

// A speller makes spellings that end in the same digits and differ in front,
// where all the rules apply. Unrelated random numbers would never match.
type speller struct {
	*rand.Rand
	codes []string
}

func newSpeller(seed uint64) speller {
	return speller{rand.New(rand.NewPCG(seed, 0)), slices.Sorted(maps.Keys(slowCountries()))}
}

func (s speller) oneOf(choices ...string) string { return choices[s.IntN(len(choices))] }

// code favours the countries that have rules of their own, and one that does not exist.
func (s speller) code() string {
	if s.IntN(2) == 0 {
		return s.oneOf(s.codes...)
	}
	return s.oneOf("1", "7", "36", "39", "44", "49", "52", "54", "55", "65", "66", "241", "370", "375", "800", "852", "972", "999")
}

func (s speller) digits(n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = "0001112334567889"[s.IntN(16)]
	}
	return string(b)
}

func (s speller) account(code string) handle.CallingCode {
	n, _ := strconv.Atoi(s.oneOf("0", code, code, s.code()))
	return handle.CallingCode(n)
}

// family returns n related handles, and the calling code that most of them have.
func (s speller) family(n int) (handles []handle.Handle, code string) {
	code = s.code()
	length := 3 + s.IntN(10)
	if c := slowCountries()[code]; c != nil && s.IntN(4) > 0 {
		length = int(c.lengths[s.IntN(len(c.lengths))])
	}
	national := s.digits(length)
	for len(handles) < n {
		inner := s.oneOf(code, code, code, code, s.code()) + s.oneOf("", "", "", "", "0", "1", "9")
		area := min(2+s.IntN(3), length)
		h, err := handle.Parse(s.oneOf(
			"+"+inner+national,
			"+"+inner+national,
			s.oneOf("", "00", "00", "011", "0011", "001", "002", "010", "0105", "810", "0021", "0"+s.digits(2))+inner+national,
			s.oneOf("", "0")+national,
			s.oneOf("00", "1", "8", "80", "06", "021", s.digits(1), "0"+s.digits(2))+national,
			s.oneOf(national[1:], "0"+national[:area]+"15"+national[area:]),
		))
		if err == nil {
			handles = append(handles, h)
		}
	}
	return handles, code
}

func TestMatchAgreesWithTheSlowMatcher(t *testing.T) {
	s := newSpeller(1)
	const runs = 40_000
	matches := 0
	for range runs {
		h, code := s.family(2)
		account := s.account(code)
		want := slowMatch(h[0], h[1], account)
		if want && h[0] != h[1] {
			matches++
		}
		// This also holds Match to being symmetric, and Key and MayMatch to their promises.
		if checkPair(t, h[0].Address(), h[1].Address(), account, want); t.Failed() {
			return
		}
	}
	if matches < runs/20 {
		t.Errorf("only %d of %d pairs matched with different spellings: the generator tests too little", matches, runs)
	}
}

func TestSlowMatcherAgreesWithTheLabels(t *testing.T) {
	for _, p := range slices.Concat(readPairs(t, "named.tsv"), readPairs(t, "generated.tsv")) {
		if got := slowMatch(mustParse(t, p.typed), mustParse(t, p.stored), p.account); got != p.want {
			t.Errorf("%q and %q on account %d: slowMatch = %v, want %v", p.typed, p.stored, p.account, got, p.want)
		}
	}
}

func TestMayMatchIsMatchUnderSomeAccount(t *testing.T) {
	s := newSpeller(2)
	for range 2000 {
		h, _ := s.family(2)
		want := false
		for account := range handle.CallingCode(1001) {
			want = want || handle.Match(h[0], h[1], account)
		}
		if got := handle.MayMatch(h[0], h[1]); got != want {
			t.Fatalf("MayMatch(%q, %q) = %v, want %v", h[0].Address(), h[1].Address(), got, want)
		}
	}
}

func TestPickPartitionsTheMatches(t *testing.T) {
	s := newSpeller(3)
	for range 5000 {
		h, code := s.family(7)
		var (
			typed = h[0]
			from  []handle.Stored
			shown []string
			want  []int
		)
		for i, stored := range h[1:] {
			account := s.account(code)
			from = append(from, handle.Stored{Handle: stored, Account: account})
			shown = append(shown, stored.Address()+" on "+strconv.Itoa(int(account)))
			if handle.Match(typed, stored, account) {
				want = append(want, i)
			}
		}
		groups := handle.Pick(typed, from)
		if got := slices.Sorted(slices.Values(slices.Concat(groups...))); !slices.Equal(got, want) {
			t.Fatalf("Pick(%q, %q) = %v, want each of %v once", typed.Address(), shown, groups, want)
		}
		for g, members := range groups {
			for _, i := range members {
				for _, j := range want {
					a, b := from[i].Handle, from[j].Handle
					bothPlus := a.Address()[0] == '+' && b.Address()[0] == '+'
					if bothPlus && handle.Match(a, b, 0) != slices.Contains(groups[g], j) {
						t.Fatalf("Pick(%q, %q) = %v: %d and %d are grouped wrongly", typed.Address(), shown, groups, i, j)
					}
				}
			}
		}
		slices.Reverse(from)
		if reversed := handle.Pick(typed, from); len(reversed) != len(groups) {
			t.Fatalf("Pick(%q, %q) = %v, but %v in reverse order", typed.Address(), shown, groups, reversed)
		}
	}
}
