package confirm

import (
	"log/slog"
	"time"
)

// A Result is what a check found. Its JSON is meant for an agent, and holds no
// error text, ticket, recipient or message text.
type Result struct {
	Status Status
	Reason Reason // set if Status is Unconfirmed

	// Service, GUID and ErrorCode come from the row that decided, if one did.
	Service, GUID string
	ErrorCode     int

	// DeliveredAt and ReadAt come from the recipient's receipts, and are zero
	// without one. For a message of several parts each is the latest of the parts'
	// times, and is zero until every part has one.
	DeliveredAt, ReadAt time.Time

	// Parts has the text, if any, and then each file. It is nil for a message
	// without files, unless only half of its text went out.
	Parts []Part

	NoReceipt   bool // marked delivered, although Messages recorded no receipt
	SMSMayReach bool // not delivered because the number has no iMessage
	AfterError  bool // a success that followed an error, such as a fall back to SMS
	TimedOut    bool // the sender timed out
	Checking    bool // given to Progress: not final

	Checks int           // reads tried after the send
	Waited time.Duration // from the sender's return to the verdict

	SendErr    error // what the sender returned
	HistoryErr error // why the latest read failed, if it did

	// Ticket is for [Checker.Recheck]. Store it separately: the Result's JSON leaves
	// it out.
	Ticket Ticket
}

// A Part is what became of a message's text or of one of its files.
type Part struct {
	Kind      PartKind `json:"kind"`
	Index     int      `json:"index"` // in Message.Files; 0 for the text
	Status    Status   `json:"status"`
	Reason    Reason   `json:"unconfirmed_reason,omitempty"`
	ErrorCode int      `json:"error_code,omitempty"`

	// Arrived is set when Messages split a link from the words around it, and
	// only one of the two is known to have gone out.
	Arrived Half `json:"arrived,omitempty"`
}

// PartKind tells the text from a file.
type PartKind string

// The kinds of part.
const (
	TextPart PartKind = "text"
	FilePart PartKind = "file"
)

// Half is one of the two rows of a text with a link at either end.
type Half string

// The halves of a split text.
const (
	WordsHalf Half = "words"
	LinkHalf  Half = "link"
)

// SafeToRetry reports whether nothing can have gone out: the status is
// Cancelled or NotSent.
func (r Result) SafeToRetry() bool { return r.Status == Cancelled || r.Status == NotSent }

// LogValue gives slog the verdict and the counts. It leaves out the errors,
// because a sender's may quote the message.
func (r Result) LogValue() slog.Value {
	return slog.GroupValue(
		slog.String("status", string(r.Status)),
		slog.String("reason", string(r.Reason)),
		slog.Bool("timed_out", r.TimedOut),
		slog.Bool("after_error", r.AfterError),
		slog.Int("checks", r.Checks),
		slog.Duration("waited", r.Waited))
}
