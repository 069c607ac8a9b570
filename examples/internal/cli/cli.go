// Package cli is what the example commands share: flags, exit codes and output.
package cli

import (
	"encoding/json"
	"errors"
	"flag"
	"io"

	"github.com/sendproof/sendproof/confirm"
)

// An Exit is a command's exit code.
type Exit int

// The exit codes. A script must not send again after Unknown.
const (
	OK      Exit = 0
	Failed  Exit = 1
	Usage   Exit = 2
	Unknown Exit = 3
)

// ExitFor returns the exit code for what became of a message.
func ExitFor(s confirm.Status) Exit {
	switch s.Outcome() {
	case confirm.Succeeded:
		return OK
	case confirm.Failed:
		return Failed
	default:
		return Unknown
	}
}

// ParseExit returns the exit code for an error of [flag.FlagSet.Parse], which
// has printed the usage.
func ParseExit(err error) Exit {
	if errors.Is(err, flag.ErrHelp) {
		return OK
	}
	return Usage
}

// JSON writes v as one line.
func JSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}

// Label returns a result's status, with the reason if it is unconfirmed.
func Label(r confirm.Result) string {
	if r.Reason == "" {
		return string(r.Status)
	}
	return string(r.Status) + " (" + string(r.Reason) + ")"
}
