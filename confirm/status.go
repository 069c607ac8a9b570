package confirm

// Status is what became of a message.
type Status string

const (
	// Delivered means that the one error-free matching row is marked delivered.
	Delivered Status = "delivered"
	// Sent means that the one error-free matching row is marked sent, and not
	// delivered. The recipient may be offline. For SMS and groups it may never
	// become Delivered.
	Sent Status = "sent"
	// NotDelivered means that there are matching rows and each has an error.
	NotDelivered Status = "not_delivered"
	// Unconfirmed means that the message may or may not have gone out. It
	// comes with a [Reason].
	Unconfirmed Status = "unconfirmed"
	// Cancelled means that the context ended before the sender was called.
	Cancelled Status = "cancelled"
	// NotSent means that the message was invalid, or that the sender wrapped
	// [ErrNotSent].
	NotSent Status = "not_sent"
)

// Reason is why a message is [Unconfirmed].
type Reason string

const (
	// NoMatchingRow means that the history shows no such message.
	NoMatchingRow Reason = "no_matching_row"
	// NotYetSent means that the message's row is marked neither sent nor delivered.
	NotYetSent Reason = "not_yet_sent"
	// Ambiguous means that two or more error-free rows match.
	Ambiguous Reason = "ambiguous"
	// AmbiguousRecipient means that the recipient matches two different
	// stored numbers.
	AmbiguousRecipient Reason = "ambiguous_recipient"
	// HistoryUnreadable means that no read after the send has worked, or that
	// the check saw an error and its last read failed.
	HistoryUnreadable Reason = "history_unreadable"
	// CheckStopped means that the check was cut short after the sender was
	// called, as when the context ends.
	CheckStopped Reason = "check_stopped"
)

// Outcome is a status as a ledger of tool calls records it.
type Outcome string

// The outcomes. Failed means that at least one part is known not to have
// arrived.
const (
	Succeeded      Outcome = "succeeded"
	Failed         Outcome = "failed"
	OutcomeUnknown Outcome = "outcome_unknown"
)

// Outcome returns Succeeded for Delivered and Sent, Failed for NotDelivered,
// Cancelled and NotSent, and OutcomeUnknown for anything else.
func (s Status) Outcome() Outcome {
	switch s {
	case Delivered, Sent:
		return Succeeded
	case NotDelivered, Cancelled, NotSent:
		return Failed
	default:
		return OutcomeUnknown
	}
}
