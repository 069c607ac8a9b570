package approval

import (
	"errors"
	"fmt"
)

// A Code is why a call or an answer was refused. Test for one with [errors.Is].
// Every Code except ErrExecutorTimeout means that this use of the Gate has run
// nothing.
type Code string

const (
	// ErrInvalidToolInput means that the input does not fit the tool's struct,
	// or that the call's Chat is empty, or its Chat or ID too long.
	ErrInvalidToolInput Code = "invalid_tool_input"
	// ErrPolicyDenied means that Describe refused the call. Its error is
	// wrapped too.
	ErrPolicyDenied Code = "policy_denied"
	// ErrInputTooLargeToApprove means that a card was needed and would have a
	// field over 4 KiB, over 128 fields or over 64 KiB in all, or that the input
	// is over 2 MiB.
	ErrInputTooLargeToApprove Code = "input_too_large_to_approve"
	// ErrTooManyCards means that a card was needed while 1,024 were pending.
	ErrTooManyCards Code = "too_many_cards"
	// ErrApprovalRequired means that Do needs an answer and cannot wait for it.
	ErrApprovalRequired Code = "approval_required"
	// ErrApprovalDenied means that the call ended before it could run. The
	// [Error] has the Decision.
	ErrApprovalDenied Code = "approval_denied"
	// ErrNotPending means that the card is unknown, late, used, or for another
	// call, or that one of the call's files has changed.
	ErrNotPending Code = "not_pending"
	// ErrOptionNotOffered means that the answer is not among the card's
	// Choices. The card is still pending.
	ErrOptionNotOffered Code = "option_not_offered"
	// ErrInvocationReplayed means that an earlier call had this ID, and may have run.
	// For a tool with Replay, the Reason says why that cannot answer.
	ErrInvocationReplayed Code = "invocation_replayed"
	// ErrExecutorTimeout means that Run had not returned after 120 s. It may
	// have had its effect.
	ErrExecutorTimeout Code = "executor_timeout"
	// ErrStoreBusy means that another live Broker has the file.
	ErrStoreBusy Code = "store_busy"
)

func (c Code) Error() string { return string(c) }

// ErrUnknownCall is returned by [Broker.Lookup] for an ID that has no row.
var ErrUnknownCall = errors.New("approval: no call with this ID was parked or run")

// An Error is a refusal. Its text names the remedy, and quotes no input unless
// an error from Describe does.
type Error struct {
	Code     Code
	Decision Decision // for ErrApprovalDenied: Deny, Expired or Cancelled

	// Reason is "caller_gone", "cleared" or "closed" for Cancelled. For other
	// codes it may say more, in words.
	Reason string
}

const (
	callerGone = "caller_gone"
	cleared    = "cleared"
	closed     = "closed"
)

var remedies = map[Code]string{
	ErrInvalidToolInput:       "correct the call and make it again",
	ErrPolicyDenied:           "no answer can allow the call as it is, so do not retry it unchanged",
	ErrInputTooLargeToApprove: "shorten it, so that the person can read all of it",
	ErrTooManyCards:           "nothing was run; call again when some have been answered or have expired",
	ErrApprovalRequired:       "nothing was run; watch the chat and give Do approval.Wait, or use Ask",
	ErrApprovalDenied:         "nothing was run; call again only if the person wants it",
	ErrNotPending:             "the card is unknown, late, used or for another call; ask anew",
	ErrOptionNotOffered:       "answer with one of the card's Choices",
	ErrInvocationReplayed:     "this call ID was used before; look up what became of it, and do not retry",
	ErrExecutorTimeout:        "the tool was silent for 120 s and may have had its effect; check before calling again",
	ErrStoreBusy:              "another Broker has this file open; close it, or use another file",
}

func (e *Error) Error() string {
	s := "approval: " + string(e.Code)
	if e.Decision != "" {
		s += ": " + string(e.Decision)
	}
	if e.Reason != "" {
		s += " (" + e.Reason + ")"
	}
	return s + ": " + remedies[e.Code]
}

// Unwrap returns the Code.
func (e *Error) Unwrap() error { return e.Code }

func refusal(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func cancelled(reason string) *Error {
	return &Error{Code: ErrApprovalDenied, Decision: Cancelled, Reason: reason}
}

// A caused is a refusal that also wraps the error behind it.
type caused struct {
	refusal *Error
	cause   error
}

func (c caused) Error() string   { return c.refusal.Error() }
func (c caused) Unwrap() []error { return []error{c.refusal, c.cause} }
