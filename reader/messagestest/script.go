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

	Takes time.Duration // until Send returns
	Err   error         // what Send returns
}

// A Step sets the state of a part's row. The first step adds the row.
type Step struct {
	After  time.Duration // from the call of Send; the steps of a part must not go back in time
	NewRow bool          // add another row for the part, and leave the last as it is
	State                // with no Service, the message's, or else "iMessage"
}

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
