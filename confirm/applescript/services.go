package applescript

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sendproof/sendproof/internal/chatdb"
)

//go:embed services.applescript
var servicesScript string

// promptWait outlasts the first Automation prompt, which blocks a script for up
// to about two minutes.
const promptWait = 150 * time.Second

// Services returns which of "iMessage", "SMS" and "RCS" have an enabled account
// in Messages. It sends nothing. Whatever it returns, it has swept StageDir.
//
// The first call makes macOS ask whether this program may control Messages, and
// waits up to 150 seconds for the answer. A host whose calls have a shorter
// deadline should call Services when it starts.
func (s Sender) Services(ctx context.Context) ([]string, error) {
	s.sweep()
	return askForServices(ctx)
}

func askForServices(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, promptWait)
	defer cancel()
	out, err := osascript(ctx, servicesScript, nil)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, errNotStarted):
		return nil, fmt.Errorf("applescript: ask Messages for its accounts: %w. If macOS asks whether this program may control Messages, allow it. "+
			"A prompt that goes unanswered is stored as a denial: %s", err, allowAutomation)
	case err != nil:
		return nil, fmt.Errorf("applescript: ask Messages for its accounts: %w", err)
	}
	var services []string
	for word := range strings.FieldsFuncSeq(out, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if service := chatdb.Service(word); service != "" && !slices.Contains(services, service) {
			services = append(services, service)
		}
	}
	return services, nil
}
