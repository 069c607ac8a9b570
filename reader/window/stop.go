package window

import (
	"context"
	"errors"
)

const (
	stopNone          = "none"
	stopNodeLimit     = "node_limit"
	stopVisitLimit    = "visit_limit"
	stopDeadline      = "deadline"
	stopCancelled     = "cancelled"
	stopNotResponding = "app_not_responding"
	stopDepthLimit    = "depth_limit"
	stopChildLimit    = "child_limit"
)

// haltFor returns the stop reason for an error that ends a walk without
// failing the read, and "" for any other.
func haltFor(ctx context.Context, err error) string {
	switch {
	case errors.Is(err, errElementLimit):
		return stopNodeLimit
	case errors.Is(err, errVisitLimit):
		return stopVisitLimit
	case errors.Is(err, context.Canceled):
		return stopCancelled
	case !errors.Is(err, context.DeadlineExceeded):
		return ""
	case endsWithin(ctx, 0):
		return stopDeadline
	}
	return stopNotResponding
}

func (w *walk) stop() string {
	switch {
	case w.halt != "":
		return w.halt
	case w.lacksPage():
		return noPage
	case w.cut:
		return stopDepthLimit
	case w.omitted > 0:
		return stopChildLimit
	}
	return stopNone
}
