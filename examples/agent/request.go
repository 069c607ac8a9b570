package main

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A requestState goes out with a question, and comes back with its answer.
type requestState struct {
	card  string    // the card's ID, or empty before there is one
	began time.Time // when the model made the call
}

func (s requestState) String() string {
	return s.card + "@" + strconv.FormatInt(s.began.UnixMilli(), 10)
}

// stateOf need not trust the client: the gate judges the card, and a false time
// can only shorten a wait.
func stateOf(req *mcp.CallToolRequest) requestState {
	card, began, _ := strings.Cut(req.Params.RequestState, "@")
	s := requestState{card, time.Now()}
	if ms, err := strconv.ParseInt(began, 10, 64); err == nil && ms < s.began.UnixMilli() {
		s.began = time.UnixMilli(max(ms, 0))
	}
	return s
}

type beganKey struct{}

func withBegan(ctx context.Context, began time.Time) context.Context {
	return context.WithValue(ctx, beganKey{}, began)
}

// spent returns how long the client has waited for the call of ctx. That includes
// the person's time at the card, which counts against the client's timeout.
func spent(ctx context.Context) time.Duration {
	if began, ok := ctx.Value(beganKey{}).(time.Time); ok {
		return max(0, time.Since(began))
	}
	return 0
}
