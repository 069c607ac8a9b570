package main

import (
	"errors"
	"log/slog"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/confirm/sendtool"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
	"github.com/sendproof/sendproof/reader/window"
)

// A code names a kind of refusal. Besides these there are the codes of packages
// approval and window, and the faults of package reader.
type code string

const (
	codeInvalidInput = code(approval.ErrInvalidToolInput)
	codeDenied       = code(approval.ErrApprovalDenied)

	codeAmbiguousRecipient code = "ambiguous_recipient"
	codeAutomationPending  code = "automation_pending"
	codeAutomationFailed   code = "automation_failed"
	codeReadOnly           code = "read_only"
	codeRepeat             code = "repeat"
	codeNoChat             code = "no_chat"
	codeNoPicture          code = "no_picture"
	codeNothingSent        code = "nothing_sent"
	codeUnknownMessage     code = "unknown_message"
	codeUnknownName        code = "unknown_name"
	codeUnknownSend        code = "unknown_send"
	codeUnknownOutput      code = "unknown_output"
	codeFailed             code = "failed"
)

// A refusal is the reply to a call that did nothing. It has no safe_to_retry,
// because an earlier call may have sent the same message.
type refusal struct {
	OK      bool          `json:"ok"` // always false
	Code    code          `json:"error"`
	Summary string        `json:"summary"`
	Earlier *outbox.Entry `json:"earlier,omitempty"` // the recent send of the same message
}

func refuse(c code, summary string) *refusal { return &refusal{Code: c, Summary: summary} }

func (r *refusal) Error() string        { return r.Summary }
func (r *refusal) LogValue() slog.Value { return slog.StringValue(string(r.Code)) }
func (r *refusal) isError() bool        { return true }

// errUndisclosed answers a call with files in place of anything that tells whether they exist.
var errUndisclosed = refuse(codeInvalidInput, sendtool.ErrUndisclosed.Error())

// refusalFor gives an error its code. The library's words name a remedy, and hold no
// text or address, so most are passed on as they are.
func refusalFor(err error) *refusal {
	// These two hide their cause, and a code for the cause would disclose it.
	if errors.Is(err, approval.ErrTooManyCards) {
		return refuse(code(approval.ErrTooManyCards), "Not approved: too many questions are waiting for the person."+askFirst)
	}
	if errors.Is(err, sendtool.ErrUndisclosed) {
		return errUndisclosed
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	if c, ok := errors.AsType[window.Code](err); ok {
		return refuse(code(c), err.Error())
	}
	if f, ok := errors.AsType[reader.Fault](err); ok {
		return refuse(code(f), err.Error())
	}
	if e, ok := errors.AsType[*approval.Error](err); ok {
		return refuse(code(e.Code), unapproved(e))
	}
	switch {
	case errors.As(err, new(*outbox.RepeatError)):
		return refuse(codeRepeat, "The same message was sent meanwhile, or there is news of it. Only the person can ask for a repeat.")
	case errors.As(err, new(*contacts.AmbiguousError)):
		return refuse(codeAmbiguousRecipient, err.Error()+". "+findContactName+" gives the choices.")
	case errors.Is(err, confirm.ErrAmbiguousRecipient):
		return refuse(codeAmbiguousRecipient, err.Error())
	case errors.Is(err, contacts.ErrUnknownName):
		return refuse(codeUnknownName, err.Error()+". "+findContactName+" looks for similar names.")
	case errors.Is(err, reader.ErrNoChat):
		return refuse(codeNoChat, "There is no such conversation. "+listChatsName+" shows which there are.")
	case errors.Is(err, reader.ErrNoMessage):
		return refuse(codeUnknownMessage, "There is no such message. Give the guid of one from "+readHistoryName+".")
	case errors.Is(err, reader.ErrBadArgument):
		return refuse(codeInvalidInput, err.Error())
	}
	return refuse(codeFailed, err.Error())
}

const askFirst = " Do not call again unless the person asks."

// unapproved replaces the remedies that only a host's programmer could follow.
func unapproved(e *approval.Error) string {
	switch {
	case e.Code == approval.ErrInvalidToolInput:
		return "The " + e.Reason + "."
	case e.Code == approval.ErrInputTooLargeToApprove:
		return "This is too long for the person to approve: " + e.Reason + ". Shorten it."
	case e.Decision == approval.Deny:
		return "Not approved: the person denied it." + askFirst
	case e.Code == approval.ErrApprovalDenied:
		return "Not approved: the question ended without an answer." + askFirst
	case e.Code == approval.ErrOptionNotOffered:
		return "Not approved: the answer was not one of the choices." + askFirst
	case e.Code == approval.ErrNotPending:
		return "Not approved: the answer is to a question that is unknown, has expired, was used before, or no longer fits this call or its files." + askFirst
	}
	return e.Error()
}
