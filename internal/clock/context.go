package clock

import "context"

type systemKey struct{}

// OnSystem returns the context for a send whose check goes by the computer's
// clock. A stand-in for Messages that keeps its own time can then say so.
func OnSystem(ctx context.Context) context.Context { return context.WithValue(ctx, systemKey{}, true) }

// IsOnSystem reports whether ctx comes from [OnSystem].
func IsOnSystem(ctx context.Context) bool { return ctx.Value(systemKey{}) != nil }
