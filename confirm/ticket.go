package confirm

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/internal/ticket"
)

// A Ticket is all that a check needs to know about one send, so that it can be
// checked again at any time and in any process. It holds the recipient, a
// digest of each part and the state of the rows seen so far, never the text.
//
// A Ticket is immutable and survives [encoding/json]. Each check returns a
// newer one in [Result.Ticket]: keep that in place of the old.
type Ticket ticket.Sealed

var (
	errNoTicket   = errors.New("confirm: the ticket is empty: use one from Begin, NewTicket or a Result")
	errDenied     = fmt.Errorf("confirm: the history could not be read: %w", fs.ErrPermission)
	errUnreadable = errors.New("confirm: the history could not be read")
)

// NewTicket returns the ticket for a send made elsewhere. The time started must
// not be later than that send. The baseline is the history's newest row id
// before the send. If that is not known, pass 0: rows then count by their date
// alone.
func NewTicket(m Message, baseline int64, started time.Time) (Ticket, error) {
	pieces, err := piecesOf(m)
	switch {
	case err != nil:
		return Ticket{}, fmt.Errorf("confirm: %w", err)
	case baseline < 0:
		return Ticket{}, errors.New("confirm: the baseline is negative: give a row id, or 0 for none")
	case started.IsZero():
		return Ticket{}, errors.New("confirm: the start time is zero: give a time at or just before the send")
	}
	t := &ticket.Contents{To: m.To, Group: m.Group, Pieces: pieces, Started: started.UTC(), Basis: ticket.ByDate}
	if baseline > 0 {
		t.Basis, t.Baseline = ticket.ByBaseline, baseline
	}
	return seal(t), nil
}

func seal(t *ticket.Contents) Ticket { return Ticket(ticket.Seal(t)) }

func (t Ticket) open() *ticket.Contents { return ticket.Open(ticket.Sealed(t)) }

// BaselineErr returns why [Checker.Begin] could not read the history, or nil
// if it could. A send would then end unconfirmed, so a host may prefer not to
// make it.
func (t Ticket) BaselineErr() error {
	c := t.open()
	if c == nil || c.Basis != ticket.Unreadable {
		return nil
	}
	if err := readErr(c); err != nil {
		return err
	}
	return errUnreadable
}

// readErr returns why the latest read failed, as far as the ticket knows.
func readErr(t *ticket.Contents) error {
	if t.Err == nil && t.Denied {
		return errDenied
	}
	return t.Err
}

// Result returns the verdict of the check that returned this ticket, without
// reading the history. It lacks the counts and the sender's error.
func (t Ticket) Result() Result {
	c := t.open()
	if c == nil {
		return Result{Status: Unconfirmed, Reason: HistoryUnreadable, HistoryErr: errNoTicket}
	}
	return judge(c)
}

// MarshalJSON writes the ticket with its format version, or null for the zero
// Ticket.
func (t Ticket) MarshalJSON() ([]byte, error) {
	c := t.open()
	if c == nil {
		return []byte("null"), nil
	}
	return c.Encode()
}

// UnmarshalJSON reads what MarshalJSON wrote. It refuses a ticket that is
// damaged or of a newer format.
func (t *Ticket) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	c, err := ticket.Decode(data)
	if err != nil {
		return fmt.Errorf("confirm: %w", err)
	}
	*t = seal(c)
	return nil
}

// String hides the ticket's contents from fmt.
func (Ticket) String() string { return "[ticket]" }

// LogValue hides the ticket's contents from slog.
func (t Ticket) LogValue() slog.Value { return slog.StringValue(t.String()) }
