package receipt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// A Command identifies one request to the host. Every field but PerCaller is
// required. A string may have up to 1 KiB, and no NUL.
type Command struct {
	Chat   string // the key of a row in the chat table; an integer in plain decimal
	Caller string // who asks
	ID     string // the operation: the caller's choice, and the same in each retry
	Method string // such as "send" or "stop"
	Hash   Hash   // of the request

	// PerCaller looks only at this caller's receipts, so that two callers can
	// use one ID. A send leaves it false: its retry may come from another caller.
	PerCaller bool
}

// An Answer is a [Pointer], a [NoOp] or a [Refusal], by value. Its strings may
// have up to 1 KiB and no NUL, and its JSON up to 64 KiB.
type Answer interface{ columns() answerColumns }

// A Pointer answers an accepted command with the place of its result in the
// host's journal. The store never follows it, so it may outlive that row.
type Pointer struct {
	Epoch string
	Seq   int64
}

// A NoOp answers a command that changed nothing, and so has no row to point at.
type NoOp struct {
	Result json.RawMessage // optional
}

// A Refusal answers a command that was rejected for good: a retry gets the same
// refusal. For a failure that may pass, an effect returns an error instead.
type Refusal struct {
	Code    string // required
	Message string
	Details json.RawMessage // optional
}

// A Receipt records that a command has run, and its answer.
type Receipt struct {
	Command  Command // as it was first given
	Answer   Answer
	Written  time.Time // in UTC, to the millisecond
	Replayed bool      // it was there before this call
}

// conflict returns nil if retry is the same command as c, which has its ID.
func (c Command) conflict(retry Command) error {
	var differs string
	switch {
	case retry.Chat != c.Chat:
		differs = "chat"
	case retry.Method != c.Method:
		differs = "method"
	case retry.Hash != c.Hash:
		differs = "request"
	default:
		return nil
	}
	return fmt.Errorf("%w: the %s differs: give a new command a new ID", ErrConflict, differs)
}

const (
	maxField  = 1 << 10
	maxInline = 64 << 10
)

// A flaw names a field and says what is wrong with it. It is empty for none.
// The same flaw is invalid input on the way in, and damage on the way out.
type flaw string

func (f flaw) refuse() error {
	if f == "" {
		return nil
	}
	return invalid("%s", f)
}

func (c Command) flaw() flaw {
	if c.Hash == (Hash{}) {
		return "Command.Hash is zero, but must be the request's, as from HashOf"
	}
	return cmp.Or(
		required("Command.Chat", c.Chat),
		required("Command.Caller", c.Caller),
		required("Command.ID", c.ID),
		required("Command.Method", c.Method),
	)
}

func answerFlaw(a Answer) flaw {
	switch a := a.(type) {
	case Pointer:
		return optional("Pointer.Epoch", a.Epoch)
	case NoOp:
		return inline("NoOp.Result", a.Result)
	case Refusal:
		return cmp.Or(required("Refusal.Code", a.Code), optional("Refusal.Message", a.Message), inline("Refusal.Details", a.Details))
	}
	return flaw(fmt.Sprintf("the Answer is %T, but must be a Pointer, a NoOp or a Refusal, by value", a))
}

func required(name flaw, value string) flaw {
	if value == "" {
		return name + " is empty, but is required"
	}
	return optional(name, value)
}

func optional(name flaw, value string) flaw {
	switch {
	case len(value) > maxField:
		return name + " is too long: the limit is 1 KiB"
	case strings.Contains(value, "\x00"):
		return name + " holds a NUL, but must be text"
	}
	return ""
}

func inline(name flaw, value json.RawMessage) flaw {
	switch {
	case len(value) > maxInline:
		return name + " is too long: the limit is 64 KiB"
	case len(value) > 0 && !json.Valid(value):
		return name + " is not valid JSON"
	}
	return ""
}
