package approval_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/internal/testing/child"
)

func TestMain(m *testing.M) { child.Main(m, child.Roles{"host": hostUntilKilled}) }

// hostUntilKilled makes one call, and pauses at a stage of it with the card's ID.
func hostUntilKilled(args []string) error {
	path, form, stage := args[0], args[1], args[2]
	ctx := context.Background()
	b, err := approval.Open(ctx, path, owner, approval.Options{})
	if err != nil {
		return err
	}
	cards := make(chan approval.Card, 2)
	b.Watch(chat, func(c approval.Card) { cards <- c })
	running := make(chan struct{})
	g, err := approval.Register(b, textTool{
		Name: "send", Describe: describeText, ReadOnly: stage == "reading",
		Run: func(context.Context, approval.Call, text) (string, error) { close(running); select {} },
	})
	if err != nil {
		return err
	}

	c := toAlice("a")
	if form == "blocking" {
		go func() { _, _ = g.Do(ctx, c) }()
	} else if _, err := g.Ask(ctx, c); err != nil {
		return err
	}
	withCard := toAlice("a")
	withCard.Card = (<-cards).ID
	if stage != "pending" {
		if err := b.Answer(ctx, withCard.Card, approval.AllowOnce); err != nil {
			return err
		}
	}
	if stage == "sending" || stage == "reading" {
		if form != "blocking" {
			go func() { _, _ = g.Do(ctx, withCard) }()
		}
		<-running
	}
	child.Pause("card " + withCard.Card)
	return errors.New("not killed")
}

func TestSIGKILL(t *testing.T) {
	for name, want := range map[string]struct {
		state        approval.State
		code, ending string
	}{
		"blocking pending":  {approval.Failed, "approval_denied", "expired"},
		"two-phase pending": {approval.Failed, "approval_denied", "expired"},
		"two-phase allowed": {approval.Failed, "approval_denied", "allow_once"}, // a blocking call does not rest there
		"blocking sending":  {approval.OutcomeUnknown, "executor_interrupted", "allow_once"},
		"two-phase sending": {approval.OutcomeUnknown, "executor_interrupted", "allow_once"},
		"blocking reading":  {approval.Failed, "executor_interrupted", "allow_once"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "approval.db")
			form, stage, _ := strings.Cut(name, " ")
			p := child.Start(t, "host", path, form, stage)
			c := toAlice("a")
			c.Card = p.Await("card ")
			if _, err := approval.Open(t.Context(), path, owner, approval.Options{}); !errors.Is(err, approval.ErrStoreBusy) {
				t.Fatalf("Open beside a live process: %v", err)
			}
			p.Kill()

			synctest.Test(t, func(t *testing.T) {
				h := newHost(t, path)
				h.wantRow("a", want.state, want.code)
				h.wantErr(h.Answer(t.Context(), c.Card, approval.AllowOnce), approval.ErrNotPending)
				h.wantErr(h.do(c), approval.ErrNotPending)
				h.wantErr(h.do(toAlice("a")), approval.ErrInvocationReplayed)
				h.reopen(owner, approval.Options{})
				h.wantEvents("approval.requested a", "approval.resolved a "+want.ending)
				h.wantShown()
				h.wantRuns()
			})
		})
	}
}
