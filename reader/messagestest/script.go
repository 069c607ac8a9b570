package messagestest

import (
	"context"
	"fmt"
	"time"
)

// A Script is what Messages does with one send. The zero Script says OK and
// writes nothing. Take a ready one, and change its fields as needed.
type Script struct {
	// Steps is what becomes of the text and of each file.
	Steps []Step
	// FileSteps, if not nil, replaces Steps for the files.
	FileSteps []Step
	// LinkSteps, if not nil, makes a link at either end of the text a row of
	// its own, and is what becomes of that row.
	LinkSteps []Step
	// SMSSteps, if not nil, replaces Steps for a message whose Service is SMS.
	SMSSteps []Step
	// Answers are what the recipient writes back, even if the send fails. They
	// answer the text, or the first file if there is no text.
	Answers []Answer

	Takes time.Duration // until Send returns
	Err   error         // what Send returns
}

// A Step sets the state of the row of one part: the text, or a file. The first
// step adds the row.
type Step struct {
	After   time.Duration // from the call of Send; the steps of a part must not go back in time
	NewRow  bool          // add another row for the part, and leave the last as it is
	State                 // with no Service, the message's, or else "iMessage"
	Place   Place         // how far the row is tied to its chat; a join is never undone
	NewDate bool          // rewrite the row's date, as Messages does when it sends
}

// Place is how far Messages has tied a row to its chat.
type Place int

const (
	// InChat is a row that is joined to its chat.
	InChat Place = iota
	// HandleOnly is a row that has the recipient's handle and no chat. Some
	// rows stay so.
	HandleOnly
	// Nowhere is a row with neither.
	Nowhere
)

// Delivered is a message that arrives at once, as unscripted ones do.
func Delivered() Script {
	return Script{Steps: []Step{{State: State{Sent: true, Delivered: true}}}}
}

// Offline is a message that goes out and is never marked delivered, as when
// the recipient's phone is off.
func Offline() Script { return Script{Steps: []Step{{State: State{Sent: true}}}} }

// Failed is a message for which Messages says OK and then records error 22:
// the recipient is not registered.
func Failed() Script { return Script{Steps: []Step{{State: State{ErrorCode: 22}}}} }

// SMSFallback is an iMessage that fails, and two seconds later goes out as an
// SMS in a row of its own.
func SMSFallback() Script {
	s := Failed()
	s.Steps = append(s.Steps, Step{After: 2 * time.Second, NewRow: true, State: State{Service: "SMS", Sent: true}})
	return s
}

// Hung is a message that arrives although Send takes 30 seconds and then
// reports a timeout.
func Hung() Script {
	s := Delivered()
	s.Takes, s.Err = 30*time.Second, fmt.Errorf("messagestest: Messages did not answer: %w", context.DeadlineExceeded)
	return s
}

// FileFailed is a message whose text arrives, and whose files get error 25:
// Messages could not read them.
func FileFailed() Script {
	s := Delivered()
	s.FileSteps = []Step{{State: State{ErrorCode: 25}}}
	return s
}

// Stepwise is a message that arrives, written in the order and at about the
// pace of real sends: the bare row, its handle, its chat, a new date, the sent
// flag, and after 1.4 seconds the delivery.
func Stepwise() Script {
	const ms = time.Millisecond
	return Script{Steps: []Step{
		{Place: Nowhere},
		{After: 100 * ms, Place: HandleOnly},
		{After: 600 * ms},
		{After: 800 * ms, NewDate: true},
		{After: 900 * ms, State: State{Sent: true}},
		{After: 1400 * ms, State: State{Sent: true, Delivered: true}},
	}}
}

// LateError is a message that waits unsent for 22 seconds, and then gets error
// 22. A check sees that only with enough Patience.
func LateError() Script {
	return Script{Steps: []Step{{}, {After: 22 * time.Second, State: State{ErrorCode: 22}}}}
}

// Read is a message that arrives at once, and is read two minutes later.
func Read() Script {
	s := Delivered()
	s.Steps = append(s.Steps, Step{After: 2 * time.Minute, State: State{Sent: true, Delivered: true, Read: true}})
	return s
}

// NoIMessage is a message to someone without iMessage, such as on an Android
// phone. It goes out if its Service is SMS. Otherwise it is a [LateError], and
// Messages does not fall back to SMS. Like any script it serves one send, so
// queue it again for the SMS.
func NoIMessage() Script {
	s := LateError()
	s.SMSSteps = []Step{{State: State{Service: "SMS", Sent: true}}}
	return s
}
