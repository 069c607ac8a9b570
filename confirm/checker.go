package confirm

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/internal/ticket"
)

// A Clock tells the time and waits. A test injects one that does not really
// wait.
type Clock interface {
	Now() time.Time
	// Sleep waits for d. It returns an error if the context ends first.
	Sleep(ctx context.Context, d time.Duration) error
}

// DefaultWindow is how long a check watches the history, unless told otherwise.
const DefaultWindow = 5 * time.Second

// A Checker confirms sends from a History, which is required. Any other zero
// field means its default. A Checker keeps no state, and is safe for
// concurrent use if its fields are.
type Checker struct {
	History History
	Clock   Clock // default: the computer's

	Window   time.Duration // how long to watch; default 5 s
	Interval time.Duration // from the start of one read to the next; default 500 ms
	Settle   time.Duration // how long a delivery without errors must stand to end a check early; default 1 s

	// Patience is the longest that a check lasts while Messages has the row and has
	// not sent it. Up to that limit, each read that finds the row unsent starts the
	// Window afresh. A failure can take over 20 s to show, so 30 s suits a Mac.
	// Default: the Window.
	Patience time.Duration

	// Logger gets one line for each send, without text or address.
	// Default: none.
	Logger *slog.Logger

	// Progress gets the verdict so far, whenever it changes while the check
	// goes on. The check waits for it to return.
	Progress func(context.Context, Result)
}

var errNoHistory = errors.New("the Checker has no History: set one, such as reader.New(path)")

// Send is [Checker.Begin], one call of send, then [Checker.Await].
//
// An error means that nothing was sent, so retrying on every error cannot text
// anyone twice. The Result is then Cancelled or NotSent. If it was the sender
// that refused, the error is the sender's own.
func (c *Checker) Send(ctx context.Context, m Message, send SendFunc) (Result, error) {
	var t Ticket
	err := refuse(errors.New("there is no sender: pass a SendFunc"))
	if send != nil {
		t, err = c.Begin(ctx, m)
	}
	if err != nil {
		why := ticket.Cancelled
		if errors.Is(err, ErrNotSent) {
			why = ticket.NotSent
		}
		r := judge(&ticket.Contents{Unsent: why})
		c.log(ctx, r)
		return r, err
	}
	if c.Clock == nil {
		ctx = clock.OnSystem(ctx)
	}
	r := c.Await(ctx, t, send(ctx, m))
	if r.SafeToRetry() {
		return r, r.SendErr
	}
	return r, nil
}

// Begin takes the ticket for a message that is about to be sent: it validates
// the message, and notes the history's newest row and the time.
//
// Its error wraps [ErrNotSent] for an invalid message or Checker, or else the
// context's error. Do not send then. An unreadable history is no error: see
// [Ticket.BaselineErr].
func (c *Checker) Begin(ctx context.Context, m Message) (Ticket, error) {
	switch {
	case c.History == nil:
		return Ticket{}, refuse(errNoHistory)
	case min(c.Window, c.Interval, c.Settle, c.Patience) < 0:
		return Ticket{}, refuse(errors.New("the Checker has a negative duration: make Window, Interval, Settle and Patience positive, or 0 for the default"))
	}
	pieces, err := piecesOf(m)
	if err != nil {
		return Ticket{}, refuse(err)
	}
	t := &ticket.Contents{To: m.To, Group: m.Group, Pieces: pieces, Basis: ticket.ByBaseline}
	if ctx.Err() == nil {
		if id, err := c.History.Baseline(ctx); err != nil {
			t.Basis = ticket.Unreadable
			noteErr(t, err)
		} else {
			t.Baseline = max(id, 0)
		}
	}
	if err := ctx.Err(); err != nil {
		return Ticket{}, fmt.Errorf("confirm: cancelled before sending: %w", err)
	}
	t.Started = c.clock().Now().UTC()
	return seal(t), nil
}

func refuse(why error) error { return fmt.Errorf("confirm: %w: %w", ErrNotSent, why) }

// Await watches the history for the message of t, whose sender returned
// sendErr. It reads at once and then at every Interval until the Window has
// passed. It ends early only after a delivery with no error has stood for
// Settle, because an error can still turn into an SMS, and a second row can
// still make the first one doubtful. It goes on for longer, up to Patience,
// while the message is [NotYetSent].
//
// It reads nothing if sendErr proves that nothing was sent (see [SendFunc]), or
// if [Checker.Begin] could not read the history.
func (c *Checker) Await(ctx context.Context, t Ticket, sendErr error) Result {
	r := t.Result()
	switch s := t.open(); {
	case s == nil, s.Unsent != "":
	case ticket.ProvesUnsent(sendErr) && len(s.Rows) == 0:
		r = judge(&ticket.Contents{Unsent: ticket.NotSent})
	default:
		s.TimedOut = s.TimedOut || ticket.IsTimeout(sendErr)
		if s.Basis == ticket.Unreadable {
			s.HandedOver = time.Time{}
			r = judge(s)
		} else {
			r = c.poll(ctx, s, orDefault(c.Window, DefaultWindow), c.Patience)
		}
	}
	r.SendErr = sendErr
	c.log(ctx, r)
	return r
}

// Recheck reads the history once more, without waiting, at any later time and
// in any process. It can turn Sent into Delivered or NotDelivered, and
// Unconfirmed into an answer, and it can add the time of a receipt. If the read
// fails, an earlier answer stands. It never sends.
func (c *Checker) Recheck(ctx context.Context, t Ticket) Result {
	s := t.open()
	if s == nil || s.Unsent != "" {
		return t.Result()
	}
	r := c.poll(ctx, s, 0, 0)
	if r.Reason == CheckStopped && r.HistoryErr != nil { // a read that ran out of time has failed like any other
		if earlier := t.Result(); earlier.Status != Unconfirmed {
			earlier.HistoryErr = r.HistoryErr
			return counted(earlier, r.Checks, r.Waited)
		}
	}
	return r
}

func (c *Checker) clock() Clock {
	if c.Clock == nil {
		return clock.System{}
	}
	return c.Clock
}

func (c *Checker) log(ctx context.Context, r Result) {
	if c.Logger != nil {
		c.Logger.LogAttrs(ctx, slog.LevelInfo, "send checked", r.LogValue().Group()...)
	}
}

func orDefault(d, fallback time.Duration) time.Duration {
	if d <= 0 {
		return fallback
	}
	return d
}
