package handle_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/testing/bench"
)

// A pair is one row of a file in testdata/handles.
type pair struct {
	kind, typed, stored string
	account             handle.CallingCode
	want                bool
}

func readPairs(tb testing.TB, name string) []pair {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("..", "testdata", "handles", name))
	if err != nil {
		tb.Fatal(err)
	}
	var pairs []pair
	_, rows, _ := strings.Cut(string(data), "\n")
	for row := range strings.Lines(rows) {
		f := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if len(f) != 5 || f[4] != "match" && f[4] != "differ" {
			tb.Fatalf("%s: malformed row %q", name, row)
		}
		account, err := strconv.ParseUint("0"+f[3], 10, 16)
		if err != nil {
			tb.Fatalf("%s: row %q: %v", name, row, err)
		}
		pairs = append(pairs, pair{f[0], f[1], f[2], handle.CallingCode(account), f[4] == "match"})
	}
	if len(pairs) == 0 {
		tb.Fatalf("%s has no rows", name)
	}
	return pairs
}

func mustParse(tb testing.TB, s string) handle.Handle {
	h, err := handle.Parse(s)
	if err != nil {
		tb.Helper()
		tb.Fatalf("Parse(%q): %v", s, err)
	}
	return h
}

// checkPair holds every way of comparing a and b to one answer, in both orders.
// If they match, it checks what Key and MayMatch promise about them.
func checkPair(t *testing.T, a, b string, account handle.CallingCode, want bool) {
	x, y := mustParse(t, a), mustParse(t, b)
	got := [...]bool{
		handle.Same(a, b, account), handle.Same(b, a, account),
		handle.Match(x, y, account), handle.Match(y, x, account),
	}
	if got != [...]bool{want, want, want, want} {
		t.Errorf("%q and %q on account %d: Same and Match in both orders = %v, want %v", a, b, account, got, want)
	}
	if want && (x.Key() != y.Key() || !handle.MayMatch(x, y)) {
		t.Errorf("%q and %q match, but have keys %q and %q and MayMatch = %v", a, b, x.Key(), y.Key(), handle.MayMatch(x, y))
	}
}

func TestLabelledPairs(t *testing.T) {
	for _, name := range []string{"named.tsv", "generated.tsv"} {
		t.Run(name, func(t *testing.T) {
			for _, p := range readPairs(t, name) {
				checkPair(t, p.typed, p.stored, p.account, p.want)
			}
		})
	}
}

func TestSameDoesNotAllocateForNumbers(t *testing.T) {
	pairs := append(readPairs(t, "named.tsv"), readPairs(t, "generated.tsv")...)
	pairs = append(pairs,
		pair{typed: "0011 49 (0)30 123456", stored: "+4930123456", account: 61},
		pair{typed: "14110011 62 0018 0312 3456 78901", stored: "tel:7042;ext=1;phone-context=+1-415-555", account: 61},
	)
	for _, tt := range cleanings {
		pairs = append(pairs, pair{typed: tt.want, stored: tt.in})
	}
	for _, tt := range rules {
		pairs = append(pairs, pair{typed: tt.a, stored: tt.b, account: tt.account})
	}
	pairs = slices.DeleteFunc(pairs, func(p pair) bool {
		return strings.Contains(p.typed+p.stored, "@") || strings.HasPrefix(p.typed, "urn:")
	})
	// Each run takes all the pairs, because AllocsPerRun rounds its average down.
	allocs := testing.AllocsPerRun(5, func() {
		for _, p := range pairs {
			handle.Same(p.typed, p.stored, p.account)
		}
	})
	if allocs != 0 {
		t.Errorf("Same allocated %v times, want 0", allocs)
	}
}

// BenchmarkSame times Same and its baseline. One operation is a pass over every
// pair, so that both see the same mix however few operations are run.
func BenchmarkSame(b *testing.B) {
	pairs := readPairs(b, "generated.tsv")
	contender := func(name string, compare func(pair)) bench.Contender {
		return bench.Contender{Name: name, Run: func() {
			for _, p := range pairs {
				compare(p)
			}
		}}
	}
	ours := contender("handle", func(p pair) { handle.Same(p.typed, p.stored, p.account) })
	theirs := contender("phonenumbers", func(p pair) { phonenumbers.IsNumberMatch(p.typed, p.stored) })
	theirs.Run()            // it compiles its patterns on first use
	ours.Setup = runtime.GC // of what the other has left
	bench.Race(b, 1, ours, theirs)
}
