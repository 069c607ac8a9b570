package ticket

import (
	"context"
	"errors"
	"slices"
)

// ErrNotSent is confirm.ErrNotSent.
var ErrNotSent = errors.New("nothing was sent")

// ProvesUnsent reports whether a sender's error shows that nothing went out.
func ProvesUnsent(err error) bool { return errors.Is(err, ErrNotSent) && !IsTimeout(err) }

// IsTimeout reports whether any error in err's tree is a timeout. errors.As
// would stop at the first with a Timeout method, even if that says no.
func IsTimeout(err error) bool {
	if t, ok := err.(interface{ Timeout() bool }); ok && t.Timeout() || errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	switch err := err.(type) { //nolint:errorlint // this is the walk that errors.As makes
	case interface{ Unwrap() error }:
		return IsTimeout(err.Unwrap())
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(err.Unwrap(), IsTimeout)
	}
	return false
}
