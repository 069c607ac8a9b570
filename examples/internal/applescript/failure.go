package applescript

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/sendproof/sendproof/confirm"
)

// report is how osascript's stderr ends when a script fails: the kind of error,
// its words and its number.
var report = regexp.MustCompile(`(?:\A|\n)\d+:\d+: (execution|syntax) error: (.*) \((-?\d+)\)\s*\z`)

// The words under which the script raises its errors.
const (
	beforeSend   = "before any send"
	whileSending = "while sending"
)

const (
	notRunning    = "-600"
	eventTimedOut = "-1712"
	noSuchObject  = "-1728"
	notAuthorized = "-1743"
	needsConsent  = "-1744"
)

const allowAutomation = "Automation is denied: allow this program to control Messages in System Settings, under Privacy & Security, Automation"

var meanings = map[string]string{
	notRunning:    "Messages is not running: open it",
	eventTimedOut: "Messages did not answer: see whether it is showing a dialog",
	noSuchObject:  "Messages has no such group, person or account: check the recipient, and that Messages is signed in for the service",
	notAuthorized: allowAutomation,
	needsConsent:  allowAutomation,
}

// explain turns the stderr of a failed osascript into an error. It passes on
// none of the words there, which can quote the message.
func explain(stderr string) error {
	m := report.FindStringSubmatch(stderr)
	if m == nil {
		return mayBeOut(errors.New("osascript failed without an error number"))
	}
	kind, words, number := m[1], m[2], m[3]
	meaning, known := meanings[number]
	switch {
	case kind == "syntax":
		meaning = "the script does not compile on this Mac: update this program"
	case !known:
		meaning = "the script failed"
	}
	why := fmt.Errorf("%s (error %s)", meaning, number)

	// The same number can come before the first send and after it, so it is the
	// script's words that decide. Without them, the script was not running yet.
	denied := number == notAuthorized || number == needsConsent
	switch {
	case words == beforeSend, words != whileSending && (kind == "syntax" || denied):
		return notSent(why)
	case number == eventTimedOut:
		return mayBeOut(fmt.Errorf("%w: %w", why, context.DeadlineExceeded))
	default:
		return mayBeOut(why)
	}
}

func notSent(why error) error { return fmt.Errorf("applescript: %w: %w", confirm.ErrNotSent, why) }

func mayBeOut(why error) error {
	return fmt.Errorf("applescript: the message may have gone out: %w", why)
}
