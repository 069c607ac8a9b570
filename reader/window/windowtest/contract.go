// Package windowtest checks a host's own [window.Source] against what a
// [window.Reader] relies on. The sources atspi and macos pass the same check.
package windowtest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sendproof/sendproof/reader/window"
)

// A Dialog is an app's only window, which has an id. It shows a static text, a
// one-line field that the static text names, and the buttons Cancel and OK. The
// field is writable and has the action AXConfirm, and each button has AXPress.
type Dialog struct {
	Title, Label string
	Text         string // in the field
	Password     bool   // the field hides its text
}

// An App is a running program that shows a Dialog.
type App struct {
	ID  string // as the Source gives it
	PID int

	Freeze, Thaw func() // between these two, it answers nothing
	End          func() // returns once the process has ended
}

// TestSource checks a Source, and returns an error for every case that it
// fails. For each case it calls show, which starts an app and returns once the
// Dialog is on screen. It ends that app before it shows the next.
//
// The Source must read each Dialog as it is, give neither the text nor the
// length of a password, hand out children in batches, and return the errors that
// [window.Source] lists when the app hangs or ends.
func TestSource(ctx context.Context, source window.Source, show func(Dialog) (App, error)) error {
	emoji := strings.Repeat("👋", maxChars)
	password := Dialog{Text: "hunter2", Password: true}
	var failures []error
	for _, c := range []struct {
		name   string
		dialog Dialog
		check  check
	}{
		{"a text is read and redacted", Dialog{Text: "né 👋 example.com/r?t=1"},
			fieldReadsAs(`AXTextField label="PIN" value="né 👋 example.com/r" redacted actions=confirm,set`)},
		{"300 characters are shown", Dialog{Text: emoji},
			fieldReadsAs(`AXTextField label="PIN" value="` + emoji + `" actions=confirm,set`)},
		{"301 are counted", Dialog{Text: strings.Repeat("é", maxChars+1)},
			fieldReadsAs(`AXTextField label="PIN" value_chars=301 actions=confirm,set`)},
		{"a password is not read", password, fieldReadsAs(`AXSecureTextField label="PIN" secure actions=confirm`)},
		{"the app is listed", password, checkListed},
		{"every node answers", password, checkNodes},
		{"a hung app is given up on", password, checkHung},
		{"an ended app is gone", password, checkEnded},
	} {
		c.dialog.Title, c.dialog.Label = "Draft", "PIN"
		app, err := show(c.dialog)
		if err == nil {
			err = c.check.run(ctx, source, app)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("windowtest: %s: %w", c.name, err))
		}
	}
	return errors.Join(failures...)
}
