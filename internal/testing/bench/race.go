// Package bench compares the speed of functions on a machine that is not quiet.
package bench

import (
	"slices"
	"testing"
	"time"
)

// A Contender is one of the things that a benchmark compares.
type Contender struct {
	Name  string
	Setup func() // if not nil, runs untimed before each batch
	Run   func()
}

// Race runs the contenders in turn, each for a batch of calls at a time, and
// reports the median time of one call of each. Unlike benchmarks run one after
// the other, their ratios then hold on a machine that is doing other things.
func Race(b *testing.B, batch int, contenders ...Contender) {
	times := make([][]time.Duration, len(contenders))
	for b.Loop() {
		for i, c := range contenders {
			if c.Setup != nil {
				c.Setup()
			}
			start := time.Now()
			for range batch {
				c.Run()
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range contenders {
		slices.Sort(times[i])
		b.ReportMetric(times[i][len(times[i])/2].Seconds()*1e6/float64(batch), "µs/"+c.Name)
	}
}
