package applescript

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// turn is full while a send of this process runs its scripts. It belongs to no
// Sender, because they all drive the one Messages.
var turn = make(chan struct{}, 1)

// startWithin is how long after its call a send may get its turn. A check counts
// only rows that are dated within 10 minutes of its start, and the two scripts
// take up to 3.5 of those by default.
const startWithin = 5 * time.Minute

var errTooLate = errors.New("it was not ready to send within 5 minutes: see whether Messages is showing a dialog, or send less at once")

// takeTurn waits until no other send is running its scripts.
func takeTurn(ctx context.Context) (release func(), err error) {
	if ctx.Err() == nil {
		select {
		case turn <- struct{}{}:
			return func() { <-turn }, nil
		case <-ctx.Done():
		}
	}
	return nil, fmt.Errorf("%w, since the send ended before its turn came: %w", errNotStarted, context.Cause(ctx))
}
