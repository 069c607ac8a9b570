package testbed

import (
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Huge returns a text of 256 MB, made once. It is not in normal form, so a
// normaliser would have to copy it.
var Huge = sync.OnceValue(func() string { return strings.Repeat("e\u0301x", 256<<20/len("e\u0301x")) })

// CopiesNothing fails the test if f allocates more than a small part of [Huge].
// It counts what the whole process allocates, so the test must not be parallel.
func CopiesNothing(t testing.TB, what string, f func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	if n := after.TotalAlloc - before.TotalAlloc; n > 8<<20 {
		t.Errorf("%s allocated %d MiB", what, n>>20)
	}
}
