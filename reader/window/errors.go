package window

import (
	"context"
	"errors"
	"io/fs"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// A Code is the kind of an error. Test for one with [errors.Is], or get it with
// [errors.As]. The error that wraps it gives the details and the remedy.
type Code string

func (c Code) Error() string { return string(c) }

// The app or its window could not be read.
const (
	ErrInvalidID       Code = "invalid_bundle_id"
	ErrNotRunning      Code = "app_not_running"
	ErrUnreachable     Code = "app_not_accessible" // it runs, but the Source cannot read it
	ErrAmbiguousApp    Code = "ambiguous_app"      // the error lists the pids
	ErrTargetMismatch  Code = "target_mismatch"    // the process is not, or is no longer, that app
	ErrNotGranted      Code = "accessibility_not_granted"
	ErrNoWindow        Code = "no_window"
	ErrWindowNotFound  Code = "window_not_found" // the error lists up to 10 windows
	ErrWindowAmbiguous Code = "window_ambiguous" // likewise
	ErrNotResponding   Code = "app_not_responding"
	ErrCancelled       Code = "cancelled"
	ErrSourceFailed    Code = "source_failed" // any other error of the Source, which is wrapped too
)

// Refusals. No approval overrides one.
const (
	ErrRefusedOwnApp      Code = "refused_own_app"
	ErrRefusedApp         Code = "refused_app"
	ErrRefusedNotAnApp    Code = "refused_not_an_app"
	ErrRefusedUnnamedApp  Code = "refused_unnamed_app"
	ErrRefusedExcludedApp Code = "refused_excluded_app"
	ErrRefusedSecureInput Code = "refused_secure_input"
	ErrRefusedPane        Code = "refused_settings_pane"
	ErrRefusedUnknownPane Code = "refused_settings_pane_unknown"
	ErrCaptureRefused     Code = "capture_refused"
)

const (
	// ErrStaleRef is returned by [Snapshot.Find].
	ErrStaleRef Code = "stale_ref"
	// ErrGone is returned by a Source for an element or process that no longer exists.
	ErrGone Code = "element_gone"
)

const askThePerson = ": ask the person for what you need"

var explanations = map[Code]string{
	ErrInvalidID:       "give an id such as com.apple.notes: two or more dot-joined parts of a-z, 0-9 and -, in at most 255 bytes",
	ErrNotRunning:      "check the id, or ask the person to open the app",
	ErrUnreachable:     "the app is running, but does not offer its windows to accessibility tools",
	ErrAmbiguousApp:    "several copies are running: choose one by pid",
	ErrTargetMismatch:  "that process is not this app, or has ended: read again without a pid",
	ErrNotGranted:      "allow this program to read other apps; on a Mac, in System Settings under Privacy & Security, Accessibility",
	ErrNoWindow:        "the app has no open window: ask the person to open one",
	ErrWindowNotFound:  "no window matches: choose one of these",
	ErrWindowAmbiguous: "several windows match: choose one by window_id, or by more of its title",
	ErrNotResponding:   "the app did not answer in time: try again in a moment",
	ErrCancelled:       "the caller gave up before the window was read",
	ErrSourceFailed:    "the accessibility interface failed: check that it is set up and running",

	ErrRefusedOwnApp:      "this program does not read its own windows",
	ErrRefusedApp:         "this app can hold credentials or run code, and is never read" + askThePerson,
	ErrRefusedNotAnApp:    "the process is not an application of its own, and is never read" + askThePerson,
	ErrRefusedUnnamedApp:  "the app has no name to check against the person's exclusions" + askThePerson,
	ErrRefusedExcludedApp: "the person has excluded this app" + askThePerson,
	ErrRefusedSecureInput: "the app is taking a password" + askThePerson,
	ErrRefusedPane:        "System Settings shows a sensitive pane" + askThePerson,
	ErrRefusedUnknownPane: "System Settings shows a pane that is not known to be ordinary" + askThePerson,
	ErrCaptureRefused:     "a window that must not be captured may be on screen: ask the person to hide it",

	ErrStaleRef: "the element has changed or is gone: use a reference from the newest read",
}

type failure struct {
	code   Code
	detail string // any app text in it is redacted and quoted
	cause  error
}

func (f *failure) Error() string {
	s := "window: " + string(f.code) + ": " + explanations[f.code]
	if f.detail != "" {
		s += " (" + f.detail + ")"
	}
	return s
}

func (f *failure) Unwrap() []error {
	if f.cause == nil {
		return []error{f.code}
	}
	return []error{f.code, f.cause}
}

func fail(code Code) error { return &failure{code: code} }

// failFor wraps cause, whose text may be the app's and is treated as such.
func failFor(code Code, cause error) error {
	text := displaytext.Redact(cause.Error())
	var f fields
	f.text("cause", text.Shown, text.LeftOut)
	return &failure{code, f.String(), cause}
}

// explain gives an error of the Source its Code.
func explain(err error) error {
	if _, explained := errors.AsType[*failure](err); explained || err == nil {
		return err
	}
	switch {
	case errors.Is(err, fs.ErrPermission):
		return failFor(ErrNotGranted, err)
	case errors.Is(err, context.Canceled):
		return failFor(ErrCancelled, err)
	case errors.Is(err, context.DeadlineExceeded):
		return failFor(ErrNotResponding, err)
	case errors.Is(err, ErrGone):
		return fail(ErrNotRunning) // a walk skips elements that are gone, so this was the process
	}
	return failFor(ErrSourceFailed, err)
}

var errNoSource = &failure{code: ErrSourceFailed, detail: "the Reader has no Source"}
