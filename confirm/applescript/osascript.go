package applescript

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

var errNotStarted = errors.New("osascript did not start")

// osascript runs a script, and returns what it printed. The error is a
// *scriptError if the script itself reported one.
func osascript(ctx context.Context, script string, args []string) (string, error) {
	cmd := exec.CommandContext(ctx, "osascript", append([]string{"-"}, args...)...)
	cmd.Stdin = strings.NewReader(script)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()

	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return string(out), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%w: it is not on PATH, and sending needs a Mac", errNotStarted)
	case cmd.Process == nil:
		return "", fmt.Errorf("%w: %w", errNotStarted, err)
	case exited && exit.ExitCode() == 1:
		return "", parseFailure(string(exit.Stderr))
	case ctx.Err() != nil:
		return "", fmt.Errorf("osascript was stopped: %w", ctx.Err())
	default:
		return "", fmt.Errorf("osascript failed: %w", err)
	}
}
