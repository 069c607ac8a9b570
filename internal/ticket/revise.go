package ticket

import (
	"cmp"
	"slices"
	"strconv"
)

// These methods are for a store of tickets, in which several checks of one send
// and several sends of the same words meet. None changes its receiver.

// Name identifies the row in the history. Its id does not outlast a restore, and
// serves only for a History without GUIDs.
func (r Row) Name() string {
	if r.GUID == "" {
		return "#" + strconv.FormatInt(r.ID, 10)
	}
	return r.GUID
}

func (c *Contents) rowNamed(name string) *Row {
	if i := slices.IndexFunc(c.Rows, func(r Row) bool { return r.Name() == name }); i >= 0 {
		return &c.Rows[i]
	}
	return nil
}

// AsStopped returns the ticket as it is true of a process that dies now.
func (c *Contents) AsStopped() *Contents {
	d := c.clone()
	d.Stopped = true
	return d
}

// AsUnsent returns the ticket of the same attempt, had it provably sent nothing.
// Only the recipient and the start are left.
func (c *Contents) AsUnsent(why Unsent) *Contents {
	return &Contents{Unsent: why, To: c.To, Group: c.Group, Started: c.Started}
}

// NewRows returns the rows that a check has found since it began with before.
func (c *Contents) NewRows(before *Contents) []Row {
	return c.Rows[min(len(before.Rows), len(c.Rows)):] // a check only appends
}

// WithoutRows returns the ticket as if its check had never seen these rows,
// which belong to other sends.
func (c *Contents) WithoutRows(foreign []Row) *Contents {
	d := c.clone()
	d.Rows = slices.DeleteFunc(d.Rows, func(r Row) bool {
		return slices.ContainsFunc(foreign, func(f Row) bool { return f.Name() == r.Name() })
	})
	d.Decide() // what is left may no longer be ambiguous
	return d
}

// WithNewRowsWithheld is for when nobody can tell whose the new rows are. What
// they show must not be claimed, and nor must their absence.
func (c *Contents) WithNewRowsWithheld(before *Contents) *Contents {
	rows := c.NewRows(before)
	if len(rows) == 0 {
		return c.clone()
	}
	return c.AsStopped().WithoutRows(rows)
}

// WithReceiptsOf returns the ticket with the times of delivery and of reading
// that another check has seen on its rows, and it lacks. Its status stays.
func (c *Contents) WithReceiptsOf(other *Contents) *Contents {
	d := c.clone()
	for _, seen := range other.Rows {
		if r := d.rowNamed(seen.Name()); r != nil {
			r.DeliveredAt, r.ReadAt = cmp.Or(r.DeliveredAt, seen.DeliveredAt), cmp.Or(r.ReadAt, seen.ReadAt)
			r.NoReceipt = r.NoReceipt && r.DeliveredAt.IsZero() && r.ReadAt.IsZero()
		}
	}
	return d
}

// MergedWith returns the ticket with what another check of the send has seen,
// and the history may no longer show: the sender's timeout, receipts, and errors
// on rows. If that check did not end on a read that worked, the errors are in
// doubt until a read does.
func (c *Contents) MergedWith(other *Contents) *Contents {
	d := c.WithReceiptsOf(other)
	d.TimedOut = d.TimedOut || other.TimedOut
	for _, seen := range other.Rows {
		if !seen.HadError {
			continue
		}
		if r := d.rowNamed(seen.Name()); r == nil {
			seen.Decides = nil
			d.Rows, d.Answer = append(d.Rows, seen), cmp.Or(d.Answer, other.Answer)
		} else if !r.HadError {
			r.HadError, r.ErrorCode, r.Decides = true, seen.ErrorCode, nil
		}
	}
	if other.Doubted || other.Stopped {
		d.DoubtErrors()
	}
	return d
}
