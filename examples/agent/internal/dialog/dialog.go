// Package dialog asks the person in a system dialog of macOS, through osascript.
// It has not run on a Mac.
package dialog

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed dialog.applescript
var script string

// Deny is the label of the button that every dialog has, and that Return presses.
const Deny = "Deny"

// These mean that no dialog was shown.
var (
	ErrUnavailable = errors.New("osascript is not on PATH")
	ErrTooLong     = errors.New("the text does not fit in a dialog")
)

// errUnanswered has none of osascript's words, which can quote the text.
var errUnanswered = errors.New("the dialog failed, or was not answered in time")

// turn lets one dialog show at a time, so that none comes up over the one that the
// person is about to click.
var turn = make(chan struct{}, 1)

// Available reports whether [Ask] has a program to show a dialog with.
func Available() bool {
	_, err := exec.LookPath("osascript")
	return err == nil
}

// Ask shows a text with [Deny] and up to two other buttons, and returns the label of the
// one that was pressed. The dialog closes after 170 s, or when ctx ends.
//
// The text goes in a private file, so it is in neither the script nor the process list.
func Ask(ctx context.Context, text string, others []string) (string, error) {
	if !Available() {
		return "", ErrUnavailable
	}
	if !fits(text) {
		return "", ErrTooLong
	}
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return "", errUnanswered
	}
	Sweep()
	file, err := os.CreateTemp("", filePrefix) // which only the user can read
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err = cmp.Or(err, file.Close()); err != nil {
		return "", err
	}

	cmd := exec.CommandContext(ctx, "osascript", append([]string{"-", file.Name()}, others...)...)
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(script), time.Second
	out, err := cmd.Output()
	record := strings.TrimSuffix(strings.TrimSpace(string(out)), ", gave up:false")
	pressed, ok := strings.CutPrefix(record, "button returned:")
	if err != nil || !ok || pressed != Deny && !slices.Contains(others, pressed) {
		return "", errUnanswered
	}
	return pressed, nil
}

const filePrefix = "sendproof-card-"

// Sweep removes the files that a killed process has left. A script reads its file first
// of all, so one that is a minute old is not needed. Failures are left to the next Sweep.
func Sweep() {
	paths, _ := filepath.Glob(filepath.Join(os.TempDir(), filePrefix+"*"))
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > time.Minute {
			os.Remove(path)
		}
	}
}
