package window

import (
	"context"
	"errors"
	"time"
)

const (
	readTimeout = 3 * time.Second
	callTimeout = 250 * time.Millisecond
)

// call makes one call of the Source, if there is time left for it.
func call(ctx context.Context, f func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if endsWithin(ctx, 0) {
		return context.DeadlineExceeded
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return f(ctx)
}

// endsWithin reports whether waiting for d would reach the deadline. It reads
// the clock, since a context learns of its deadline a moment late.
func endsWithin(ctx context.Context, d time.Duration) bool {
	deadline, ok := ctx.Deadline()
	return ok && time.Until(deadline) <= d
}

// optional drops the error of a call for something that need not exist.
func optional(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
