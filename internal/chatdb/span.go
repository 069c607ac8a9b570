package chatdb

import (
	"math"
	"slices"
	"time"
)

// A Span is a range of stored dates, with both ends included.
type Span struct{ First, Last int64 }

// Always holds every stored date.
var Always = Span{math.MinInt64, math.MaxInt64}

// Has reports whether the stored date lies in s.
func (s Span) Has(date int64) bool { return s.First <= date && date <= s.Last }

// Spans returns the stored dates, in either unit, of the times from first to
// last. Both are included, and a zero time leaves that end open. The highest
// dates come first. Where dates count whole seconds, both ends are rounded down.
func Spans(first, last time.Time) []Span { return spans(first, last, Seconds(first)) }

// SpansBetween is like [Spans] for the stored dates whose [Time] is since or
// later, and before until.
func SpansBetween(since, until time.Time) []Span {
	if !until.IsZero() {
		until = until.Add(-time.Nanosecond)
	}
	return spans(since, until, Seconds(since.Add(time.Second-time.Nanosecond)))
}

func spans(first, last time.Time, firstSecond int64) []Span {
	if first.IsZero() && last.IsZero() {
		return []Span{Always}
	}
	nanos, seconds := Always, Always
	if !first.IsZero() {
		nanos.First, seconds.First = Nanoseconds(first), firstSecond
	}
	if !last.IsZero() {
		nanos.Last, seconds.Last = Nanoseconds(last), Seconds(last)
	}
	return slices.DeleteFunc([]Span{
		{max(nanos.First, SecondsBelow), nanos.Last},
		{max(seconds.First, -SecondsBelow+1), min(seconds.Last, SecondsBelow-1)},
		{nanos.First, min(nanos.Last, -SecondsBelow)},
	}, func(s Span) bool { return s.First > s.Last })
}
