package main

import (
	"errors"
	"log/slog"
	"regexp"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/window"
)

// A code names a kind of refusal. Besides these there are the codes of packages
// approval and window, and the faults of package reader.
type code string

const (
	codeInvalidInput = code(approval.ErrInvalidToolInput)

	codeAmbiguousRecipient code = "ambiguous_recipient"
	codeAutomationPending  code = "automation_pending"
	codeAutomationFailed   code = "automation_failed"
	codeRepeat             code = "repeat"
	codeNoChat             code = "no_chat"
	codeNothingSent        code = "nothing_sent"
	codeUnknownSend        code = "unknown_send"
	codeUnknownOutput      code = "unknown_output"
	codeFailed             code = "failed"
)

// A refusal is the reply to a call that did nothing. It has no safe_to_retry,
// because an earlier call may have sent the same message.
type refusal struct {
	OK      bool    `json:"ok" jsonschema:"always false"`
	Code    code    `json:"error"`
	Summary string  `json:"summary"`
	Earlier *report `json:"earlier,omitempty" jsonschema:"the recent send of the same message, if there is one"`
}

func refuse(c code, summary string) *refusal { return &refusal{Code: c, Summary: summary} }

func (r *refusal) Error() string        { return r.Summary }
func (r *refusal) LogValue() slog.Value { return slog.StringValue(string(r.Code)) }
func (r *refusal) isError() bool        { return true }

// refusalFor words an error for the model.
func refusalFor(err error) *refusal {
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
	if _, ok := errors.AsType[*outbox.RepeatError](err); ok {
		return refuse(codeRepeat, "The same message was sent meanwhile, or there is news of it. Only the person can ask for a repeat.")
	}
	switch {
	case errors.Is(err, confirm.ErrAmbiguousRecipient):
		return refuse(codeAmbiguousRecipient,
			"The number matches two different ones in Messages. Ask the person which is meant, and give it with + and its country code.")
	case errors.Is(err, reader.ErrNoChat):
		return refuse(codeNoChat, "There is no such conversation. "+listChatsName+" shows which there are.")
	case errors.Is(err, reader.ErrBadArgument):
		return badArgument(err)
	}
	return refuse(codeFailed, plainWords(err))
}

func badArgument(err error) *refusal { return refuse(codeInvalidInput, plainWords(err)) }

var (
	packageName = regexp.MustCompile(`\b(applescript|confirm|handle|outbox|reader): (bad argument: )?`)
	goNames     = strings.NewReplacer("Files[", "files[", "GUID", "guid", ", or set StageDir", "", "the cursor", "the value of before", "the mark is", "the value of after is", "from Mark or an event", "from an earlier result")
)

// plainWords makes a sentence of an error of the library, with the tools' names
// for things in place of Go's.
func plainWords(err error) string {
	s := goNames.Replace(packageName.ReplaceAllString(err.Error(), ""))
	first := min(1, len(s))
	return strings.ToUpper(s[:first]) + strings.TrimSuffix(s[first:], ".") + "."
}

// unapproved replaces the remedies that only a host's programmer could follow.
func unapproved(e *approval.Error) string {
	const advice = " Do not call again unless the person asks."
	switch {
	case e.Code == approval.ErrInvalidToolInput:
		if rest, ok := strings.CutPrefix(e.Reason, "input."); ok {
			return "The argument " + rest + "."
		}
		return "The " + e.Reason + "."
	case e.Code == approval.ErrInputTooLargeToApprove:
		return "This is too long for the person to approve: " + e.Reason + ". Shorten it."
	case e.Code == approval.ErrTooManyCards:
		return "Not approved: too many questions are waiting for the person." + advice
	case e.Decision == approval.Deny:
		return "Not approved: the person denied it." + advice
	case e.Code == approval.ErrApprovalDenied:
		return "Not approved: the question ended without an answer." + advice
	case e.Code == approval.ErrOptionNotOffered:
		return "Not approved: the answer was not one of the choices." + advice
	case e.Code == approval.ErrNotPending:
		return "Not approved: the answer is to a question that is unknown, has expired, was used before, or no longer fits this call or its files." + advice
	case e.Code == approval.ErrApprovalRequired:
		return "Not approved: the person could not be asked. Tell them that this needs an MCP client that supports elicitation."
	}
	return e.Error()
}
