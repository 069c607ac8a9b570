package main

import (
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func requestWith(state string) *mcp.CallToolRequest {
	return &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{RequestState: state}}
}

func TestAQuestionCarriesWhenItsCallBegan(t *testing.T) {
	began := time.UnixMilli(1e12)
	got := stateOf(requestWith(requestState{"c0ffee", began}.String()))
	equal(t, "the card", "c0ffee", got.card)
	equal(t, "the time", began, got.began)
}

// No state that a client makes up can lengthen a wait.
func FuzzRequestState(f *testing.F) {
	for _, state := range []string{"", "c0ffee@1000000000000", "@9223372036854775807", "a@-9223372036854775808", "a@b@1"} {
		f.Add(state)
	}
	f.Fuzz(func(t *testing.T, state string) {
		s := stateOf(requestWith(state))
		if left := waitFor - spent(withBegan(t.Context(), s.began)); left > waitFor || !strings.HasPrefix(state, s.card) {
			t.Errorf("%q gives the card %q, and %v to wait", state, s.card, left)
		}
	})
}
