package ticket

import (
	"slices"
	"time"
)

// A Row is a row of the history that counts for the send, as last seen.
type Row struct {
	ID         int64     `json:"id"`
	GUID       string    `json:"guid"`
	Date       time.Time `json:"date"` // when first seen
	Service    string    `json:"service,omitempty"`
	Sent       bool      `json:"sent,omitempty"`
	Delivered  bool      `json:"delivered,omitempty"`
	Downgraded bool      `json:"downgraded,omitempty"`
	ErrorCode  int       `json:"error_code,omitempty"`
	HadError   bool      `json:"had_error,omitempty"` // now or at any earlier read
	Pieces     []int     `json:"pieces"`

	DeliveredAt time.Time `json:"delivered_at,omitzero"`
	ReadAt      time.Time `json:"read_at,omitzero"`
	NoReceipt   bool      `json:"no_receipt,omitempty"` // marked delivered, with neither time

	// Decides lists the pieces for which a check ended with this row as the
	// only one free of error. It is emptied when the row shows an error.
	Decides []int `json:"decides,omitempty"`
}

// DoubtErrors notes that the errors on the rows may be out of date.
func (c *Contents) DoubtErrors() {
	c.Doubted = slices.ContainsFunc(c.Rows, func(r Row) bool { return r.ErrorCode != 0 })
}

// Carriers returns the rows that carry a piece, in the order first seen.
func (c *Contents) Carriers(piece int) []*Row {
	var rows []*Row
	for i := range c.Rows {
		if slices.Contains(c.Rows[i].Pieces, piece) {
			rows = append(rows, &c.Rows[i])
		}
	}
	return rows
}

// Candidates returns the rows that could show a piece to have gone out: the
// row that decides it, or else all of its rows that are free of error.
func (c *Contents) Candidates(piece int) []*Row {
	if r := c.decider(piece); r != nil {
		return []*Row{r}
	}
	return slices.DeleteFunc(c.Carriers(piece), func(r *Row) bool { return r.ErrorCode != 0 })
}

func (c *Contents) decider(piece int) *Row {
	for i := range c.Rows {
		if slices.Contains(c.Rows[i].Decides, piece) {
			return &c.Rows[i]
		}
	}
	return nil
}

// Decided returns the forms of a part in which every piece has a deciding row.
func (c *Contents) Decided(p Part) []Form {
	return slices.DeleteFunc(slices.Clone(p), func(f Form) bool {
		return slices.ContainsFunc(f, func(piece int) bool { return c.decider(piece) == nil })
	})
}

// Undecided returns the pieces that a further row can still count for.
func (c *Contents) Undecided() []int {
	var pieces []int
	for _, part := range c.Parts() {
		if len(c.Decided(part)) > 0 {
			continue
		}
		for _, piece := range slices.Concat(part...) {
			if c.decider(piece) == nil {
				pieces = append(pieces, piece)
			}
		}
	}
	return pieces
}

// Decide ends a check: each piece with exactly one good row is from now on
// decided by it, so that the same words sent later cannot reopen the answer.
// A check that was cut short or could not tell the recipient decides nothing.
func (c *Contents) Decide() {
	if c.Stopped || c.Answer != GotRows {
		return
	}
	for _, piece := range c.Undecided() {
		if rows := c.Candidates(piece); len(rows) == 1 {
			rows[0].Decides = append(slices.Clip(rows[0].Decides), piece)
		}
	}
}
