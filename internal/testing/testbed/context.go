package testbed

import "context"

// EndsWhen returns a context that says it is cancelled once ended holds, but
// wakes nobody. It lets a test end a call between two of its steps. database/sql
// can ask from goroutines of its own, so ended may be called concurrently.
func EndsWhen(parent context.Context, ended func() bool) context.Context {
	return endsWhen{parent, ended}
}

type endsWhen struct {
	context.Context
	ended func() bool
}

func (c endsWhen) Err() error {
	if c.ended() {
		return context.Canceled
	}
	return nil
}
