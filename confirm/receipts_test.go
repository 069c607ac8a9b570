package confirm_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// A receiptless is a host's own History that knows nothing of receipts.
type receiptless struct{ confirm.History }

func (h receiptless) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	rows, err := h.History.Outgoing(ctx, q)
	for i := range rows {
		rows[i].DeliveredAt, rows[i].ReadAt, rows[i].NoReceipt = time.Time{}, time.Time{}, false
	}
	return rows, err
}

func TestReceipts(t *testing.T) {
	t.Parallel()
	const never, s1, s2, s3 = -1, time.Second, 2 * time.Second, 3 * time.Second
	bare := mt.State{Sent: true, Delivered: true, NoReceipt: true}
	withFile := withFiles("hi", "a.png")
	readAt := func(delivery, reading time.Duration) []mt.Step {
		return []mt.Step{{After: delivery, State: delivered}, {After: reading, State: read}}
	}
	for _, c := range []struct {
		name                string
		message             confirm.Message
		script              mt.Script
		then                func(stage) // before the recheck
		status              confirm.Status
		deliveredAt, readAt time.Duration // from the send
		noReceipt           bool
	}{
		{"delivered", hi, steps(at(s1, delivered)...), nil, confirm.Delivered, s1, never, false},
		{"read after the check", hi, mt.Read(), nil, confirm.Delivered, 0, 2 * time.Minute, false},
		{"sent", hi, mt.Offline(), nil, confirm.Sent, never, never, false},
		{"read, and not marked delivered", hi, steps(mt.Step{State: mt.State{Sent: true, Read: true}}), nil, confirm.Sent, never, 0, false},
		{"no receipt", hi, steps(mt.Step{State: bare}), nil, confirm.Delivered, never, never, true},
		{"the receipt comes later", hi, steps(mt.Step{State: bare}, mt.Step{After: time.Minute, State: delivered}), nil, confirm.Delivered, time.Minute, never, false},
		{"only a read receipt", hi, steps(mt.Step{State: mt.State{Delivered: true, NoReceipt: true, Read: true}}), nil, confirm.Delivered, never, 0, false},
		{"failed after all", hi, steps(mt.Step{State: read}, mt.Step{After: time.Minute, State: failed}), nil, confirm.NotDelivered, never, never, false},
		{"a group is never read", confirm.Message{Group: "any;+;chat1", Text: "hi"}, steps(mt.Step{State: read}), nil, confirm.Delivered, 0, never, false},

		{"the latest of the parts", withFile, mt.Script{Steps: readAt(s2, s2), FileSteps: readAt(s1, s3)}, nil, confirm.Delivered, s2, s3, false},
		{"one part is not read", withFile, mt.Script{Steps: readAt(s1, s2), FileSteps: at(s1, delivered)}, nil, confirm.Delivered, s1, never, false},
		{"one part is only sent", withFile, mt.Script{Steps: at(0, bare), FileSteps: at(0, sent)}, nil, confirm.Sent, never, never, false},
		{"one part has no receipt", withFile, mt.Script{Steps: at(0, bare), FileSteps: at(0, delivered)}, nil, confirm.Delivered, never, never, true},
		{"the halves of a text", confirm.Message{To: person, Text: "see https://example.com"},
			mt.Script{Steps: readAt(0, s3), LinkSteps: readAt(s1, s2)}, nil, confirm.Delivered, s1, s3, false},

		{"is_read alone", hi, mt.Delivered(), func(s stage) { s.Exec("UPDATE message SET is_read = 1") }, confirm.Delivered, 0, never, false},
		{"a placeholder for a date", hi, mt.Delivered(), func(s stage) { s.Exec("UPDATE message SET date_read = ?", math.MaxInt64) },
			confirm.Delivered, 0, never, false},
		{"a restore loses the times", hi, steps(mt.Step{State: read}), func(s stage) { s.Exec("UPDATE message SET date_read = 0, date_delivered = 0") },
			confirm.Delivered, 0, 0, false},
		{"a History that cannot tell", hi, steps(at(time.Minute, read)...), func(s stage) { s.Checker.History = receiptless{s.Reader} },
			confirm.Delivered, never, never, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
				s := newStage(b)
				s.wait(s.Now().Truncate(time.Second).Add(time.Second).Sub(s.Now()))
				start := s.Now()
				since := func(t time.Time) time.Duration {
					if t.IsZero() {
						return never
					}
					return t.Sub(start)
				}
				r := s.play(c.message, c.script)
				s.wait(time.Hour)
				if c.then != nil {
					c.then(s)
				}
				r = roundTrip(t, s.recheck(r).Ticket).Result()
				if r.Status != c.status || since(r.DeliveredAt) != c.deliveredAt || since(r.ReadAt) != c.readAt || r.NoReceipt != c.noReceipt {
					t.Errorf("the send began at %v, and gave %s", start, marshal(t, r))
				}
			})
		})
	}
}
