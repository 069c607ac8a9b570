package outbox

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
)

// A record is an entry as it is stored: one attempt to send under an ID.
type record struct {
	seq      int64
	change   int64
	chat, id string
	revision int64    // how often it has been rewritten; 0 until it has a result
	aliases  []string // of its recipient, when it was admitted

	settled     time.Time // when its attempt ended, or a recheck took it for ended; zero until then
	callerKnows bool      // its own Send answered with a success, and it has been one ever since

	ticket    *ticket.Contents // of a forgotten entry, only the start
	result    confirm.Result   // judged from the ticket, unless that is forgotten
	forgotten bool
}

func sealTicket(t *ticket.Contents) confirm.Ticket { return confirm.Ticket(ticket.Seal(t)) }
func openTicket(t confirm.Ticket) *ticket.Contents { return ticket.Open(ticket.Sealed(t)) }

func judge(t *ticket.Contents) confirm.Result { return sealTicket(t).Result() }

func (e record) entry() Entry {
	return Entry{
		Chat: e.chat, ID: e.id, To: e.ticket.To, Group: e.ticket.Group,
		Started: e.ticket.Started, Result: e.result, Change: e.change,
	}
}

func (e record) recipient() recipient { return recipientOf(e.ticket.To, e.ticket.Group) }

func (e record) names() []recipient { return namesOf(e.ticket.To, e.ticket.Group, e.aliases) }

func (e record) age(now time.Time) time.Duration { return now.Sub(e.ticket.Started) }

func (e record) delivered() bool { return e.result.Status == confirm.Delivered }

// unsent reports that the attempt provably sent nothing.
func (e record) unsent() bool { return e.result.SafeToRetry() }

// mayWaitInMessages reports that Messages has a row that it may yet send, or that
// nobody has been able to look.
func (e record) mayWaitInMessages() bool {
	return e.result.Reason == confirm.HistoryUnreadable || !isSuccess(e.result.Status) &&
		slices.ContainsFunc(e.ticket.Rows, func(r ticket.Row) bool { return !r.Sent && !r.Delivered && r.ErrorCode == 0 })
}

// allowsAttempt reports that a retry of the ID calls the sender.
func (e record) allowsAttempt() bool { return e.unsent() && !e.forgotten }

// underWay reports that some call may still be making the attempt.
func (e record) underWay(now time.Time) bool { return e.settled.IsZero() && e.age(now) < ticket.Late }

// awaitsResult reports an attempt that may be under way, and has no result yet.
func (e record) awaitsResult(now time.Time) bool { return e.underWay(now) && e.revision == 0 }

// hasStatusForGood reports that no recheck can change the status.
func (e record) hasStatusForGood() bool { return e.delivered() || e.unsent() || e.forgotten }

// final reports that no check can change anything in the result.
func (e record) final() bool {
	return e.unsent() || e.forgotten || e.delivered() && !e.result.ReadAt.IsZero()
}

// withTicket returns the record with another ticket, and its result.
func (e record) withTicket(t *ticket.Contents) record {
	e.ticket, e.result = t, judge(t)
	e.callerKnows = e.callerKnows && isSuccess(e.result.Status)
	return e
}

// hasStored reports that a check which ends with t has nothing new to store.
func (e record) hasStored(t *ticket.Contents) bool {
	stored, errStored := e.ticket.Encode()
	found, errFound := t.Encode()
	return e.revision > 0 && cmp.Or(errStored, errFound) == nil && bytes.Equal(stored, found)
}

// sameNews reports whether two results say the same of the message. What they
// say of the check, such as that its read was refused, does not count.
func sameNews(a, b confirm.Result) bool {
	return a.Status == b.Status && a.Reason == b.Reason && a.Service == b.Service && a.GUID == b.GUID &&
		a.ErrorCode == b.ErrorCode && a.AfterError == b.AfterError && a.TimedOut == b.TimedOut &&
		a.DeliveredAt.Equal(b.DeliveredAt) && a.ReadAt.Equal(b.ReadAt) && a.NoReceipt == b.NoReceipt &&
		slices.Equal(a.Parts, b.Parts)
}

// nanos returns a time as it is stored. One that is out of range becomes the
// nearest in range, so it still compares rightly.
func nanos(t time.Time) int64 { return int64(t.Sub(time.Unix(0, 0))) }

// noSeq is above every seq.
const noSeq = math.MaxInt64

// A slot is a row of the entries' table: a record, or damage in its place. Even
// then it has its seq and change, by which to go on to the next, and its start.
type slot struct {
	record
	started time.Time
	damage  error
}

func (s slot) entryOrDamage() (Entry, error) {
	if s.damage != nil {
		return Entry{}, s.damage
	}
	return s.entry(), nil
}

func scanSlot(rows *sql.Rows) (slot, error) {
	var (
		e                record
		settled          sql.Null[int64]
		started          int64
		encoded, aliases []byte
		lastResult       sql.Null[[]byte]
	)
	err := rows.Scan(&e.seq, &e.change, &e.chat, &e.id, &e.revision, &settled, &e.callerKnows, &started, &encoded, &aliases, &lastResult)
	if settled.Valid {
		e.settled = time.Unix(0, settled.V)
	}
	switch {
	case err != nil: // which would quote the value
		err = errors.New("it has a value of the wrong type")
	case aliases != nil && json.Unmarshal(aliases, &e.aliases) != nil:
		err = errors.New("its aliases are not a list of strings")
	case lastResult.Valid:
		e, err = e.decodeForgotten(lastResult.V, time.Unix(0, started).UTC())
	default:
		e, err = e.decodeTicket(encoded)
	}
	if err != nil {
		return slot{record{seq: e.seq, change: e.change}, time.Unix(0, started), damagedAt(e.seq, err)}, rows.Err()
	}
	return slot{record: e, started: e.ticket.Started}, nil
}

func (e record) decodeTicket(encoded []byte) (record, error) {
	t, err := ticket.Decode(encoded)
	if err != nil {
		return e, err
	}
	if e.ticket, e.result = t, judge(t); e.unsent() && (e.revision < 1 || e.settled.IsZero()) {
		return e, errors.New("it claims that nothing was sent, but has no result")
	}
	return e, nil
}

func (e record) decodeForgotten(lastResult []byte, started time.Time) (record, error) {
	if json.Unmarshal(lastResult, &e.result) != nil || !slices.Contains(statuses, e.result.Status) {
		return e, errors.New("it is forgotten, and has no last result")
	}
	e.ticket, e.forgotten = &ticket.Contents{Started: started}, true
	return e, nil
}
