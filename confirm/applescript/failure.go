package applescript

import (
	"context"
	"errors"
	"fmt"
	"regexp"
)

// A scriptError is the failure that a script reported. Its text has none of the
// reported words, which can quote the message.
type scriptError struct {
	syntax bool
	words  string
	number errorNumber
}

// The words under which send.applescript raises its errors.
const (
	beforeSend   = "before any send"
	whileSending = "while sending"
)

// An errorNumber is one of AppleScript's.
type errorNumber string

const (
	notRunning    errorNumber = "-600"
	eventTimedOut errorNumber = "-1712"
	noSuchObject  errorNumber = "-1728"
	notAuthorized errorNumber = "-1743"
	needsConsent  errorNumber = "-1744"
)

const allowAutomation = "in System Settings, under Privacy & Security, Automation, let the app that launched this program control Messages. " +
	`If that app is not listed there, run "tccutil reset AppleEvents", so that macOS asks again`

var meanings = map[errorNumber]string{
	notRunning:    "Messages is not running: open it",
	eventTimedOut: "Messages did not answer: see whether it is showing a dialog",
	noSuchObject:  "Messages could not find the chat or the account: open Messages, and see that it is signed in",
	notAuthorized: "Automation is denied: " + allowAutomation,
	needsConsent:  "Automation is not allowed yet: " + allowAutomation,
}

// report is how osascript's stderr ends when a script fails: the kind of error,
// its words and its number. Reports differ on whether the script's name, "-", and
// a place in it come first.
var report = regexp.MustCompile(`(?:\A|\n)(?:-:)?(?:\d+:\d+:)? ?(execution|syntax) error: (.*) \((-?\d{1,6})\)\s*\z`)

func parseFailure(stderr string) error {
	m := report.FindStringSubmatch(stderr)
	if m == nil {
		return errors.New("osascript failed without an error number")
	}
	e := &scriptError{syntax: m[1] == "syntax", number: errorNumber(m[3])}
	if m[2] == beforeSend || m[2] == whileSending {
		e.words = m[2]
	}
	return e
}

func (e *scriptError) Error() string {
	meaning, known := meanings[e.number]
	switch {
	case e.syntax:
		meaning = "the script does not compile on this Mac: update this program"
	case !known:
		meaning = "the script failed"
	}
	return fmt.Sprintf("%s (error %s)", meaning, e.number)
}

// Is makes an Apple event's timeout a [context.DeadlineExceeded].
func (e *scriptError) Is(target error) bool {
	return e.number == eventTimedOut && target == context.DeadlineExceeded
}

// cameBeforeAnySend goes by the script's words, since one number can come before
// the first send and after it. Without them, the script was not running yet.
func (e *scriptError) cameBeforeAnySend() bool {
	denied := e.number == notAuthorized || e.number == needsConsent
	return e.words == beforeSend || e.words == "" && (e.syntax || denied)
}
