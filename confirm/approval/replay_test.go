package approval_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/confirm/approval"
)

// replaying returns a gate whose Replay answers with the earlier call's state.
func (h *host) replaying(tool textTool) *gate {
	tool.Name = "replaying"
	if tool.Describe == nil {
		tool.Describe = describeText
	}
	tool.Replay = func(_ context.Context, c approval.Call, in text) (string, error) {
		return fmt.Sprint(c.ID, " ", c.Earlier, " ", in.Text == words, c.Approved.Resource), nil
	}
	return h.register(tool)
}

func (h *host) wantReplay(g *gate, c approval.Call, want string) {
	h.t.Helper()
	a := h.startAt(h.t.Context(), g, c)
	got, err := a.finish()
	if a.card != nil || got != want || err != nil {
		h.t.Errorf("got %q, %v, and the card %v; want %q", got, err, a.card, want)
	}
}

func (h *host) wantNoReplay(g *gate, c approval.Call, says string) {
	h.t.Helper()
	a := h.startAt(h.t.Context(), g, c)
	if err := a.err(); a.card != nil || !errors.Is(err, approval.ErrInvocationReplayed) || !strings.Contains(err.Error(), says) {
		h.t.Errorf("got %v, and the card %v; want %q", err, a.card, says)
	}
}

func TestReplay(t *testing.T) {
	inBothForms(t, "answers a call that has run", func(h *host) {
		refuse := false
		tool := textTool{Describe: func(in text) (approval.Action, error) {
			if refuse {
				return approval.Action{}, errors.New("the file has gone")
			}
			return describeText(in)
		}}
		g := h.replaying(tool)
		first := h.startAt(h.t.Context(), g, toAlice("a"))
		h.wantNoReplay(g, toAlice("a"), "still waiting")
		h.must(h.answer(first, approval.AllowOnce))
		h.must(first.err())
		refuse = true
		h.wantReplay(g, toAlice("a"), "a {succeeded true} true")

		withUsedCard := toAlice("a")
		withUsedCard.Card = first.card.ID
		got, err := g.Do(h.t.Context(), withUsedCard)
		h.must(err)
		h.want("with the used card", got, "a {succeeded true} true")

		h.reopen(owner, approval.Options{})
		h.wantReplay(h.replaying(tool), toAlice("a"), "a {succeeded true} true")
		h.want("runs", h.ran, []string{"a"})
	})
	inBothForms(t, "answers while the run goes on, and after it has failed", func(h *host) {
		end := make(chan struct{})
		g := h.replaying(textTool{Run: func(context.Context, approval.Call, text) (string, error) {
			<-end
			return "", errors.New("it failed")
		}})
		h.grant(h.send, toAlice("grant"))
		first := h.startAt(h.t.Context(), g, toAlice("a"))
		h.wantReplay(g, toAlice("a"), "a {dispatched false} true")
		close(end)
		first.await()
		h.wantReplay(g, toAlice("a"), "a {failed false} true")
	})
	inBothForms(t, "gets round no denial", func(h *host) {
		g := h.replaying(textTool{})
		first := h.startAt(h.t.Context(), g, toAlice("a"))
		h.must(h.answer(first, approval.Deny))
		h.wantErr(first.err(), approval.ErrApprovalDenied)
		h.wantNoReplay(g, toAlice("a"), "nothing was sent")
	})
	inBothForms(t, "is for the same call only", func(h *host) {
		g := h.replaying(textTool{})
		h.grant(h.send, toAlice("of another tool"))
		h.must(h.startAt(h.t.Context(), g, toAlice("a")).err())
		inAnotherChat := toAlice("a")
		inAnotherChat.Chat = "chat-2"
		for _, c := range []approval.Call{callOf("a", text{To: alice, Text: "other"}), inAnotherChat, toAlice("of another tool")} {
			h.wantNoReplay(g, c, "other input")
		}
	})
	inBothForms(t, "answers a call that lost its ID while it was described", func(h *host) {
		h.twoPhase = false
		h.grant(h.send, toAlice("grant"))
		var g *gate
		raced := false
		g = h.replaying(textTool{Describe: func(in text) (approval.Action, error) {
			if !raced {
				raced = true
				_, err := g.Do(h.t.Context(), toAlice("a"))
				h.must(err)
			}
			return describeText(in)
		}})
		h.wantReplay(g, toAlice("a"), "a {succeeded true} true")
	})
}

func TestDescribeOnce(t *testing.T) {
	inBothForms(t, "runs what the card showed", func(h *host) {
		to := alice
		g := h.register(textTool{
			Name: "by name", DescribeOnce: true,
			Describe: func(in text) (approval.Action, error) { return describeText(text{To: to, Text: in.Text}) },
			Run:      func(_ context.Context, c approval.Call, _ text) (string, error) { return c.Approved.Resource, nil },
		})
		a := h.startAt(h.t.Context(), g, toAlice("a"))
		to = bob
		h.must(h.answer(a, approval.AllowOnce))
		got, err := a.finish()
		h.must(err)
		h.want("the recipient", got, alice)
	})
}
