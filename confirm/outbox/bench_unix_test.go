//go:build unix

package outbox_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func (h *host) cpuTime() time.Duration {
	var usage syscall.Rusage
	h.Must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkFollowForADay follows 1,000 open entries to one person, sent one
// straight after the other, for a day of the stand-in's time. Once a minute,
// somebody else writes.
func BenchmarkFollowForADay(b *testing.B) {
	for name, script := range map[string]mt.Script{"delivered": mt.Delivered(), "sent": mt.Offline(), "failed": mt.Failed(), "lost": silent} {
		b.Run(name, func(b *testing.B) {
			var cpu time.Duration
			for b.Loop() {
				h := newHost(b)
				var last int64
				for i := range 1000 {
					h.Next(script)
					e, err := h.box.Send(b.Context(), request(fmt.Sprint(i), confirm.Message{To: person, Text: fmt.Sprint(i)}))
					h.Must(err)
					last = e.Change
				}
				other := h.Direct("kim@example.com")
				for at := time.Minute; at < day; at += time.Minute {
					h.After(at, func() { h.Row(mt.Row{Text: "news", From: "kim@example.com"}, other) })
				}
				start := h.cpuTime()
				h.expectFollow(last, 24*time.Hour)
				cpu += h.cpuTime() - start
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/day")
		})
	}
}
