package ticket

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var (
	noon  = time.Date(2026, time.January, 15, 12, 0, 0, 0, time.UTC)
	later = noon.Add(time.Minute)
)

// sendOf returns the ticket of a one-part send whose check has seen these rows.
func sendOf(rows ...Row) *Contents {
	c := &Contents{To: "+12025550101", Pieces: []Piece{{Text, TextDigest("hi")}}, Started: noon, Basis: ByDate}
	for _, r := range rows {
		r.Pieces = []int{0}
		c.Rows, c.Answer = append(c.Rows, r), GotRows
	}
	return c
}

func (c *Contents) with(change func(*Contents)) *Contents {
	change(c)
	return c
}

func stopped(c *Contents)  { c.Stopped = true }
func doubted(c *Contents)  { c.Doubted = true }
func timedOut(c *Contents) { c.TimedOut = true }
func answered(c *Contents) { c.Answer = GotRows }

func TestRevisions(t *testing.T) {
	var (
		a, b    = Row{GUID: "a", Sent: true}, Row{GUID: "b", Sent: true}
		decider = Row{GUID: "a", Sent: true, Decides: []int{0}}
		failed  = Row{GUID: "a", Sent: true, ErrorCode: 22, HadError: true}
		healed  = Row{GUID: "a", Sent: true, HadError: true}
		bare    = Row{GUID: "a", Delivered: true, NoReceipt: true}
		read    = Row{GUID: "a", Delivered: true, DeliveredAt: noon, ReadAt: noon}
	)
	type revision func(c, other *Contents) *Contents
	var (
		asStopped = func(c, _ *Contents) *Contents { return c.AsStopped() }
		asUnsent  = func(c, _ *Contents) *Contents { return c.AsUnsent(NotSent) }
		without   = func(c, other *Contents) *Contents { return c.WithoutRows(other.Rows) }
		withheld  = (*Contents).WithNewRowsWithheld
		receipts  = (*Contents).WithReceiptsOf
		merged    = (*Contents).MergedWith
	)
	for _, c := range []struct {
		name                string
		revise              revision
		ticket, other, want *Contents
	}{
		{"stopped", asStopped, sendOf(a), nil, sendOf(a).with(stopped)},
		{"unsent keeps the recipient and the start", asUnsent, sendOf(a), nil, &Contents{Unsent: NotSent, To: "+12025550101", Started: noon}},

		{"what is left decides", without, sendOf(a, b), sendOf(b), sendOf(decider)},
		{"two rows are left", without, sendOf(a, b), sendOf(), sendOf(a, b)},
		{"without GUIDs, by id", without, sendOf(Row{ID: 1}, Row{ID: 2}), sendOf(Row{ID: 1}), sendOf(Row{ID: 2, Decides: []int{0}})},

		{"a new row is withheld", withheld, sendOf(a, b), sendOf(a), sendOf(a).with(stopped)},
		{"nothing is new", withheld, sendOf(a), sendOf(a), sendOf(a)},
		{"fewer rows than before", withheld, sendOf(), sendOf(a), sendOf()},

		{"it gains both times", receipts, sendOf(bare), sendOf(read), sendOf(read)},
		{"a read receipt is a receipt", receipts, sendOf(bare), sendOf(Row{GUID: "a", ReadAt: noon}), sendOf(Row{GUID: "a", Delivered: true, ReadAt: noon})},
		{"it keeps the times that it has", receipts, sendOf(read), sendOf(Row{GUID: "a", DeliveredAt: later, ReadAt: later}), sendOf(read)},
		{"it gains no error and no row", receipts, sendOf(bare), sendOf(failed, b), sendOf(bare)},

		{"the other's timeout", merged, sendOf(), sendOf().with(timedOut), sendOf().with(timedOut)},
		{"its own timeout", merged, sendOf().with(timedOut), sendOf(), sendOf().with(timedOut)},
		{"the other's receipts", merged, sendOf(bare), sendOf(read), sendOf(read)},
		{"a good row is for the next read to find", merged, sendOf(), sendOf(a), sendOf()},
		{"a failed row", merged, sendOf(), sendOf(failed), sendOf(failed)},
		{"a row that had failed decides nothing yet", merged, sendOf(), sendOf(healed).with((*Contents).Decide), sendOf(healed)},
		{"an error reopens a decided row", merged, sendOf(decider), sendOf(failed), sendOf(failed)},
		{"an error that it has seen pass", merged, sendOf(healed), sendOf(failed), sendOf(healed)},
		{"an error in doubt", merged, sendOf(failed), sendOf(failed).with(doubted), sendOf(failed).with(doubted)},
		{"an error from a check cut short", merged, sendOf(), sendOf(failed).with(stopped), sendOf(failed).with(doubted)},
		{"its own doubt", merged, sendOf(failed).with(doubted), sendOf(), sendOf(failed).with(doubted)},
		{"no error to doubt", merged, sendOf().with(answered), sendOf().with(stopped), sendOf().with(answered)},
	} {
		t.Run(c.name, func(t *testing.T) {
			before := c.ticket.clone()
			got := c.revise(c.ticket, c.other)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(before, c.ticket); diff != "" {
				t.Errorf("the receiver has changed (-before +after):\n%s", diff)
			}
			if err := got.validate(); err != nil {
				t.Errorf("it could not be read back: %v", err)
			}
		})
	}
}
