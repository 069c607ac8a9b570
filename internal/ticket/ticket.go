// Package ticket holds what a confirm.Ticket keeps from its users: the facts
// of one send, and the rows that have been seen for it. The check and the
// outbox both work on these.
package ticket

import (
	"slices"
	"time"
)

// Sealed is the underlying type of confirm.Ticket. Only this module can
// convert to it, and so look inside.
type Sealed struct{ contents *Contents }

// Seal returns a ticket that holds a copy of c.
func Seal(c *Contents) Sealed { return Sealed{c.clone()} }

// Open returns a copy of what s holds, or nil for the zero ticket.
func Open(s Sealed) *Contents {
	if s.contents == nil {
		return nil
	}
	return s.contents.clone()
}

// Contents is everything known about one send.
type Contents struct {
	// Unsent is set when the message provably did not go out. No other field
	// matters then.
	Unsent Unsent `json:"unsent,omitempty"`

	To       string    `json:"to,omitempty"`
	Group    string    `json:"group,omitempty"`
	Pieces   []Piece   `json:"pieces,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Basis    Basis     `json:"basis,omitempty"`
	Baseline int64     `json:"baseline,omitempty"`
	TimedOut bool      `json:"timed_out,omitempty"`

	Answer  Answer `json:"answer,omitempty"`
	Rows    []Row  `json:"rows,omitempty"`
	Stopped bool   `json:"stopped,omitempty"` // the latest check was cut short
	Denied  bool   `json:"denied,omitempty"`  // the latest read was refused access

	// Doubted is set when a check saw an error on a row and then could not read
	// the history, so the row may have gone out since. A read that works clears it.
	Doubted bool `json:"doubted,omitempty"`

	// HandedOver is when the sender returned, if the check begins later than that. Its
	// window then runs from there. It is not stored, and that check clears it.
	HandedOver time.Time `json:"-"`

	// Err is why the latest read failed. It is not stored: a History's error
	// may hold anything.
	Err error `json:"-"`
}

func (c *Contents) clone() *Contents {
	d := *c // pieces and the slices inside rows are replaced, never changed
	d.Rows = slices.Clone(c.Rows)
	return &d
}

// Unsent says why nothing went out.
type Unsent string

// The values are those of the matching statuses.
const (
	NotSent   Unsent = "not_sent"
	Cancelled Unsent = "cancelled"
)

// Basis is what tells this send's rows from older ones.
type Basis string

const (
	ByBaseline Basis = "baseline"   // row ids above Baseline, which is 0 in an empty history
	ByDate     Basis = "date"       // the host gave no baseline
	Unreadable Basis = "unreadable" // the baseline could not be read, so by date too
)

// Answer is the kind of the last read that worked; empty if none has.
type Answer string

const (
	GotRows            Answer = "rows"
	AmbiguousRecipient Answer = "ambiguous_recipient"
)

const (
	// early is how long before the send its row may be dated, when a baseline
	// keeps older rows out.
	early = time.Second

	// Late is how long after the send began its row may be dated.
	Late = 10 * time.Minute
)

// Span returns the dates that a new row of this send may have.
func (c *Contents) Span() (from, until time.Time) {
	from = c.Started
	if c.Basis == ByBaseline {
		from = from.Add(-early)
	}
	return from, c.Started.Add(Late)
}

// Admits reports whether a row with this id and date is new enough, and not
// too late, to come from this send.
func (c *Contents) Admits(id int64, date time.Time) bool {
	from, until := c.Span()
	if date.Nanosecond() == 0 { // the store may count whole seconds
		from = from.Truncate(time.Second)
	}
	return id > c.Baseline && !date.Before(from) && !date.After(until)
}
