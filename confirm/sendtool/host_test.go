package sendtool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/confirm/sendtool"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/receipt"
)

const (
	chat, mom, dad, family = "chat-1", "+14155550109", "+14155550108", "iMessage;+;chat1"
	momByEmail             = "rita@example.com"
	words                  = "Running late"
)

var (
	errUnknown = errors.New("nobody has that name")
	toMom      = sendtool.Input{To: "Mom", Text: words}
)

// A directory knows these names, and passes addresses through.
type directory map[string]confirm.Recipient

func (d directory) Recipient(_ context.Context, typed string) (confirm.Recipient, error) {
	if r, ok := d[typed]; ok {
		return r, nil
	}
	if _, err := handle.Parse(typed); err != nil {
		return confirm.Recipient{}, errUnknown
	}
	return confirm.Recipient{To: typed}, nil
}

// OtherAddresses knows that Mom has two.
func (directory) OtherAddresses(_ context.Context, address string) ([]string, error) {
	return map[string][]string{mom: {momByEmail}, momByEmail: {mom}}[address], nil
}

// A host has both tools, on the stand-in and on stores in its folder.
type host struct {
	*testbed.Bed
	names    directory
	twoPhase bool
	tools    sendtool.Tools
	store    *receipt.Store
	broker   *approval.Broker
	send     *approval.Gate[outbox.Entry]
	batch    *approval.Gate[sendtool.BatchResult]

	answer    approval.Decision
	cards     []approval.Card
	meanwhile func() // if set, what happens while the person decides
	inSender  func() // if set, what happens before Messages gets a message
}

func inBothForms(t *testing.T, f func(*host)) {
	for name, twoPhase := range map[string]bool{"blocking": false, "in two phases": true} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.twoPhase = twoPhase
			f(h)
		})
	}
}

func newHost(t *testing.T) *host {
	h := &host{Bed: testbed.New(t), answer: approval.AllowOnce, names: directory{
		"Mom":    {Name: "Rita Vale", To: mom},
		"Family": {Name: "Family", Group: family, Members: []string{"Rita Vale", dad}},
	}}
	h.Must(h.open(h.dir()))
	t.Cleanup(h.close)
	return h
}

func (h *host) dir() string { return filepath.Dir(h.Path()) }

func (h *host) open(dir string) (err error) {
	ctx := context.Background()
	if h.store, err = receipt.Open(ctx, filepath.Join(dir, "sends.db")); err != nil {
		return err
	}
	box, err := outbox.New(ctx, h.store, h.Checker, func(ctx context.Context, m confirm.Message) error {
		if h.inSender != nil {
			h.inSender()
		}
		return h.Send(ctx, m)
	}, outbox.Options{})
	if err != nil {
		return err
	}
	if h.broker, err = approval.Open(ctx, filepath.Join(dir, "approvals.db"), "me", approval.Options{}); err != nil {
		return err
	}
	h.broker.Watch(chat, func(card approval.Card) {
		if !h.twoPhase && card.Decision == "" {
			h.decide(card)
		}
	})
	h.tools = sendtool.Tools{Outbox: box, Directory: h.names}
	if h.send, err = approval.Register(h.broker, h.tools.Send()); err != nil {
		return err
	}
	h.batch, err = approval.Register(h.broker, h.tools.Batch())
	return err
}

func (h *host) close() { h.Must(errors.Join(h.broker.Close(), h.store.Close())) }

func (h *host) decide(card approval.Card) {
	if h.cards = append(h.cards, card); h.meanwhile != nil {
		h.meanwhile()
	}
	if err := h.broker.Answer(context.Background(), card.ID, h.answer); err != nil {
		panic(err)
	}
}

func call[In, Out any](h *host, g *approval.Gate[Out], id string, in In) (out Out, err error) {
	c := approval.Call{Chat: chat, ID: id}
	if c.Input, err = json.Marshal(in); err != nil {
		return out, err
	}
	if h.twoPhase {
		card, err := g.Ask(context.Background(), c)
		if err != nil {
			return out, err
		}
		if card != nil {
			h.decide(*card)
			c.Card = card.ID
		}
	}
	return g.Do(context.Background(), c)
}

func tell(e outbox.Entry) string {
	if e.Replayed {
		return fmt.Sprint(e.ID, " ", e.Result.Status, " replayed")
	}
	return fmt.Sprint(e.ID, " ", e.Result.Status)
}

func (h *host) do(id string, in sendtool.Input, want string) {
	h.T.Helper()
	if e, err := call(h, h.send, id, in); tell(e) != want || err != nil {
		h.T.Errorf("got %q, %v; want %q", tell(e), err, want)
	}
}

func (h *host) doAll(id string, in []sendtool.Input, want ...string) {
	h.T.Helper()
	r, err := call(h, h.batch, id, sendtool.BatchInput{Messages: in})
	h.Must(err)
	var got []string
	for _, e := range r.Entries {
		got = append(got, tell(e))
	}
	h.equal("the entries", want, got)
}

func (h *host) equal(what string, want, got []string) {
	h.T.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		h.T.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// expectCard takes the one card that has come since it was last called.
func (h *host) expectCard(want ...string) {
	h.T.Helper()
	var got []string
	for _, card := range h.cards {
		got = append(got, card.Action.Question)
		for _, f := range card.Action.Preview {
			got = append(got, f.Label+": "+strings.ReplaceAll(f.Value, h.realDir(), "DIR"))
		}
		got = append(got, fmt.Sprint(card.Choices))
	}
	h.equal("the card", want, got)
	h.cards = nil
}

func (h *host) expectSentTo(want ...string) {
	h.T.Helper()
	var got []string
	for _, m := range h.Calls() {
		got = append(got, m.To+m.Group)
	}
	h.equal("the recipients", want, got)
}

func (h *host) wait(d time.Duration) { h.Must(h.Sleep(context.Background(), d)) }

func (h *host) realDir() string {
	dir, err := filepath.EvalSymlinks(h.dir())
	h.Must(err)
	return dir
}

func (h *host) file(name string) string {
	path := filepath.Join(h.realDir(), name)
	h.Must(os.WriteFile(path, []byte("soup"), 0o600))
	return path
}
