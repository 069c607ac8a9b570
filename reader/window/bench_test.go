package window_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// table is a window of about n nodes: a list whose rows have 10 each.
func table(n int) *desktop {
	return showing(win("Draft", el("AXList", times(n/10, func(i int) *node {
		return el("AXRow", times(9, func(j int) *node { return text(fmt.Sprintf("row %06d, cell %d", i, j)) })...)
	})...)))
}

// BenchmarkTreeSize reads a tree of 1,000,000 nodes and one of 10,000 in turn.
// The ratio should stay under 1.3.
func BenchmarkTreeSize(b *testing.B) {
	trees := [2]*desktop{table(10_000), table(1_000_000)}
	var took [2]time.Duration
	for b.Loop() {
		for i, tree := range trees {
			start := time.Now()
			if s := mustRead(b, tree); len(s.Elements) != 400 {
				b.Fatalf("read %d elements, want 400", len(s.Elements))
			}
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[0].Seconds()*1e3/float64(b.N), "ms/10k")
	b.ReportMetric(took[1].Seconds()*1e3/float64(b.N), "ms/1M")
	b.ReportMetric(float64(took[1])/float64(took[0]), "ratio")
}

// BenchmarkFullestWindow reads and prints all that the limits allow: 400
// elements, each with 300 characters of URLs in its label and in its value.
func BenchmarkFullestWindow(b *testing.B) {
	urls := strings.Repeat("é.é:é/", 50)
	full := group(times(200, func(int) *node { return text(urls).titled(urls) })...)
	for name, d := range map[string]*desktop{"native": showing(win("Draft", full, full)), "page": showing(win("Draft", page(full, full)))} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if s := mustRead(b, d); len(s.Elements) != 400 || s.Cut(0, "search") == "" {
					b.Fatalf("read %d elements, want 400", len(s.Elements))
				}
			}
		})
	}
}
