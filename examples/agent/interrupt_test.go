package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// begin starts a send, and returns the channel on which its error arrives.
func (c *client) begin(ctx context.Context, args object) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: sendName, Arguments: args})
		done <- err
	}()
	return done
}

// hang returns once a message is in the history and its sender has not returned.
func (c *client) hang(ctx context.Context) <-chan error {
	c.t.Helper()
	c.lineUp(forChat)
	done := c.begin(ctx, to(hanging))
	c.awaitLog("the stand-in hangs")
	return done
}

func TestCancelledWhileAsking(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := start(t, setup{protocol: protocol})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c.lineUp(func(asking context.Context) *mcp.ElicitResult {
			cancel()
			<-asking.Done()
			return once(asking)
		})
		if err := <-c.begin(ctx, to(alice)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want %v", err, context.Canceled)
		}
		c.stop()
		c.hasSent(0)
		equal(t, "the ledger", []string{"failed approval_denied"}, c.sends())
	})
}

func TestCancelledInMidSend(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := start(t, setup{protocol: protocol})
		ctx, cancel := context.WithCancel(t.Context())
		done := c.hang(ctx)
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want %v", err, context.Canceled)
		}
		c.awaitLog("answered tool=send_message")
		equal(t, "the ledger", []string{"outcome_unknown executor_reported_outcome_unknown"}, c.sends())

		c.expect(delivered, statusName, to(hanging))
		c.expect(refused("approval_denied").after(delivered), sendName, to(hanging), deny)
		c.hasSent(1)
	})
}

func TestKilledInMidSend(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := start(t, setup{protocol: protocol})
		done := c.hang(t.Context())
		c.kill()
		if <-done == nil {
			t.Error("the killed server answered")
		}
		c.stop()

		c = start(t, setup{protocol: protocol, state: c.state})
		equal(t, "the ledger", []string{"outcome_unknown executor_interrupted"}, c.sends())
		retry := c.expect(refused("approval_denied").after(delivered), sendName, to(hanging), deny)
		if card := retry.Cards[0].Text; !strings.Contains(card, "This is a repeat") {
			t.Errorf("the card does not call it a repeat:\n%s", card)
		}
		c.stop()
		if first := c.log[0]; !strings.Contains(first, "msg=rechecked") || !strings.HasSuffix(first, "status=delivered") {
			t.Errorf("the server did not start by rechecking: %s", first)
		}

		c = start(t, setup{protocol: protocol, state: c.state, mute: true})
		c.expect(refused("approval_required").after(delivered), sendName, to(hanging))
		c.hasSent(1)
	})
}

func TestCallsThatRaceUnderAGrant(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(delivered, sendName, to(alice), forChat)
	const texts, copies = 3, 4
	var calls []<-chan error
	for i := range texts * copies {
		calls = append(calls, c.begin(t.Context(), object{"to": alice, "text": fmt.Sprint("text ", i%texts)}))
	}
	for _, done := range calls {
		must(t, <-done)
	}
	c.hasSent(1 + texts)
}
