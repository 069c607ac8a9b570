package confirm

import (
	"context"
	"errors"
	"slices"
)

// A SendFunc hands a message to Messages, once, and never retries.
//
// Only one of its answers is believed: an error that wraps [ErrNotSent] and is
// not also a timeout. After nil or any other error the history decides, since
// a sender that is killed or times out may well have sent the message.
type SendFunc func(context.Context, Message) error

// ErrNotSent is wrapped by a [SendFunc] that knows that no part of the message
// went out, and by the refusal of an invalid message.
var ErrNotSent = errors.New("nothing was sent")

func provesUnsent(err error) bool { return errors.Is(err, ErrNotSent) && !isTimeout(err) }

// isTimeout reports whether any error in err's tree is a timeout. errors.As
// would stop at the first with a Timeout method, even if that says no.
func isTimeout(err error) bool {
	if t, ok := err.(interface{ Timeout() bool }); ok && t.Timeout() || errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	switch err := err.(type) { //nolint:errorlint // this is the walk that errors.As makes
	case interface{ Unwrap() error }:
		return isTimeout(err.Unwrap())
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(err.Unwrap(), isTimeout)
	}
	return false
}
