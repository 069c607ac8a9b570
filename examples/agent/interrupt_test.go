package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// begin starts a call, and returns the channel on which its error arrives.
func (c *client) begin(ctx context.Context, tool string, args object) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args, Meta: mcp.Meta{"progressToken": rand.Text()}})
		done <- err
	}()
	return done
}

// hang returns once a message is in the history and its sender has not returned.
func (c *client) hang(ctx context.Context) <-chan error {
	c.t.Helper()
	c.lineUp(forChat)
	done := c.begin(ctx, sendName, to(hanging))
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
		if err := <-c.begin(ctx, sendName, to(alice)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want %v", err, context.Canceled)
		}
		c.stop()
		c.hasSent(0)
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
		c.awaitLog("msg=followed .* status=delivered")
		retry := c.expect(refused("approval_denied").after(delivered), sendName, to(hanging), deny)
		if card := retry.Cards[0].Text; !strings.Contains(card, "This is a repeat") {
			t.Errorf("the card does not call it a repeat:\n%s", card)
		}
		c.stop()

		c = start(t, setup{protocol: protocol, state: c.state, mute: true})
		c.expect(refused("approval_required").after(delivered), sendName, to(hanging))
		c.hasSent(1)
	})
}

func TestTextMomAcrossAKill(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(delivered, sendName, to("Mom"), once)
	c.kill()
	c.stop()

	c = start(t, setup{state: c.state})
	found := c.expect(delivered, statusName, to("Mom"))
	equal(t, "the replies", []string{"like", "See you there!"}, c.waitForReply(object{"id": found.ID}, once).said())
	c.hasSent(1)
}

func TestCallsThatRaceUnderAGrant(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(delivered, sendName, to(alice), forChat)
	const texts, copies = 3, 4
	var calls []<-chan error
	for i := range texts * copies {
		calls = append(calls, c.begin(t.Context(), sendName, object{"to": alice, "text": fmt.Sprint("text ", i%texts)}))
	}
	for _, done := range calls {
		must(t, <-done)
	}
	// No grant covers a send while another to that person is under way, and the person
	// has denied those. Now only a text that did not go out needs no card.
	for i := range texts {
		must(t, <-c.begin(t.Context(), sendName, object{"to": alice, "text": fmt.Sprint("text ", i)}))
	}
	c.hasSent(1 + texts)
}

func TestACancelledBatchSendsNoMore(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	batch := object{"messages": []object{to(alice), to(hanging), to("Mom")}}
	c.lineUp(once)
	done := c.begin(ctx, batchName, batch)
	c.awaitLog("the stand-in hangs")
	cancel()
	equal(t, "the call is cancelled", true, errors.Is(<-done, context.Canceled))
	c.awaitLog("answered tool=send_messages")
	c.hasSent(2)

	c.call(batchName, batch, once).has(t, "1 of 3")
	c.hasSent(3)
}

func TestASignalStopsABatch(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.lineUp(once)
	done := c.begin(t.Context(), batchName, object{"messages": []object{to(alice), to(hanging), to("Mom")}})
	c.awaitLog("the stand-in hangs")
	must(t, c.cmd.Process.Signal(os.Interrupt))
	t.Log("the call ended with", <-done)
	c.stop()
	c.hasSent(2)
}

// This takes real time, since the server is another process.
func TestProgressComesWhileACardOrACheckIsOpen(t *testing.T) {
	t.Parallel()
	progress := make(chan float64, 100)
	c := start(t, setup{protocol: protocols[1], client: mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { progress <- req.Params.Progress },
	}})
	atTheCard := make(chan float64, 1)
	c.lineUp(func(ctx context.Context) *mcp.ElicitResult {
		atTheCard <- <-progress
		return once(ctx)
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := c.begin(ctx, sendName, to(hanging))
	c.awaitLog("the stand-in hangs")
	equal(t, "it rises", true, <-atTheCard < <-progress)
	cancel()
	equal(t, "the call is cancelled", true, errors.Is(<-done, context.Canceled))
}
