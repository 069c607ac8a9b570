package confirm

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Guidance tells an agent how to act on a [Result]. Put it in the description
// of the tool that sends.
const Guidance = "Report the status to the person in plain words, and claim no more than the summary does. " +
	"Never send a message again on your own. " +
	"When the status is unconfirmed, the message may have gone out: ask the person to look in Messages. " +
	"After not_delivered, send again only if the person asks, and only the parts that did not arrive."

// Summary says in plain words what happened and what to do next. It holds no
// recipient, text or file name.
func (r Result) Summary() string {
	var s []string
	switch {
	case r.Checking:
		return "Still checking. So far the message " + describe(r.Status, r.ErrorCode) + ". Do not send it again."
	case r.Status == Cancelled:
		return "The send was cancelled before it began. Nothing was sent."
	case r.Status == NotSent:
		return "The message could not be handed to Messages. Nothing was sent."
	case r.Status == Delivered && r.NoReceipt:
		s = append(s, "The message is marked delivered"+r.via()+", but Messages recorded no receipt from the recipient's device.")
	case r.Status == Delivered:
		s = append(s, "The message was delivered"+r.via()+".")
	case r.Status == Sent && !r.ReadAt.IsZero():
		s = append(s, "The message was sent"+r.via()+".")
	case r.Status == Sent:
		s = append(s, "The message was sent"+r.via()+", but Messages has not marked it delivered.",
			"The recipient may be offline, and SMS and group messages may never be marked.")
	case r.Status == NotDelivered && r.partlyOut():
		s = append(s, "Part of the message was not delivered.")
	case r.Status == NotDelivered:
		s = append(s, "The message "+describe(r.Status, r.ErrorCode)+".")
	case r.Status == Unconfirmed:
		s = append(s, "The message may or may not have gone out: "+r.Reason.explain()+".")
	default:
		s = append(s, "There is no result for this message.")
	}
	if !r.ReadAt.IsZero() {
		s = append(s, "It was read at "+r.ReadAt.UTC().Format("2006-01-02 15:04 MST")+".")
	}
	if r.AfterError {
		s = append(s, "It went out after an earlier error.")
	}
	if r.TimedOut {
		s = append(s, "The send call timed out, which says nothing about the message.")
	}
	if r.Status.Outcome() != Succeeded && r.partlyOut() {
		for _, p := range r.Parts {
			s = append(s, p.sentence())
		}
	}
	s = append(s, r.advice()...)
	return strings.Join(s, " ")
}

func (r Result) advice() (s []string) {
	switch {
	case r.Status == Sent:
		s = append(s, "Do not send it again.")
	case r.Status == NotDelivered && r.partlyOut():
		s = append(s, "Do not repeat what went out. Send the rest again only if the person asks.")
	case r.Status == NotDelivered:
		s = append(s, "Send it again only if the person asks.")
	case r.Status != Delivered:
		s = append(s, "Do not send it again. Ask the person to look in Messages first.")
	}
	if r.SMSMayReach {
		s = append(s, "An SMS may reach this number, if the person asks for one.")
	}
	if errors.Is(r.HistoryErr, fs.ErrPermission) {
		s = append(s, "Access to the Messages history was denied: in System Settings, give Full Disk Access to the app that launched this program.")
	}
	return s
}

func (r Result) via() string {
	if r.Service == "" {
		return ""
	}
	return " by " + r.Service
}

func (r Result) partlyOut() bool {
	return slices.ContainsFunc(r.Parts, func(p Part) bool { return p.Status.Outcome() == Succeeded || p.Arrived != "" })
}

func (p Part) sentence() string {
	state := describe(p.Status, p.ErrorCode)
	switch {
	case p.Kind == FilePart:
		return fmt.Sprintf("The file at index %d %s.", p.Index, state)
	case p.Arrived == WordsHalf:
		return "The text's words went out, but its link " + state + "."
	case p.Arrived == LinkHalf:
		return "The text's link went out, but the rest of it " + state + "."
	default:
		return "The text " + state + "."
	}
}

// describe completes a sentence about a message or a part.
func describe(s Status, code int) string {
	switch s {
	case Delivered:
		return "was delivered"
	case Sent:
		return "was sent"
	case NotDelivered:
		return fmt.Sprintf("was not delivered (Messages error %d%s)", code, knownErrors[code])
	default:
		return "is not confirmed"
	}
}

// knownErrors has only the codes whose meaning people have reported from a Mac.
var knownErrors = map[int]string{
	22: ": the recipient is not registered with that service",
	25: ": it could not read or convert a file",
}

func (r Reason) explain() string {
	switch r {
	case NoMatchingRow:
		return "it was not found in the Messages history"
	case NotYetSent:
		return "Messages has it, but has not marked it sent"
	case Ambiguous:
		return "more than one message in the history matches it"
	case AmbiguousRecipient:
		return "the recipient matches two different numbers"
	case HistoryUnreadable:
		return "the Messages history could not be read"
	default:
		return "the check was stopped before it finished"
	}
}
