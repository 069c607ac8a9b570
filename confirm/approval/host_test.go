package approval_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/internal/sqlite"
)

const (
	chat  = "chat-1"
	owner = "owner@example.com"
	alice = "+14155550101"
	bob   = "+14155550102"
	words = "Meet me at the lighthouse"

	cardLife = 180 * time.Second
	runLimit = 120 * time.Second
)

type text struct {
	To     string `json:"to"`
	Text   string `json:"text"`
	Repeat bool   `json:"repeat,omitempty"`
}

type (
	textTool = approval.Tool[text, string]
	gate     = approval.Gate[string]
)

func describeText(in text) (approval.Action, error) {
	return approval.SendMessage(confirm.Message{To: in.To, Text: in.Text}, in.Repeat), nil
}

func callOf(id string, in text) approval.Call {
	input, _ := json.Marshal(in)
	return approval.Call{Chat: chat, ID: id, Input: input}
}

// toAlice is the call that most tests make.
func toAlice(id string) approval.Call { return callOf(id, text{To: alice, Text: words}) }

// A host is a Broker on a real file, with a tool that sends and a watcher of chat.
type host struct {
	*approval.Broker
	t        *testing.T
	path     string
	twoPhase bool
	send     *gate
	unwatch  func()
	db       *sql.DB // a second connection

	mu    sync.Mutex
	shown []approval.Card
	ran   []string // call IDs
}

// withHost runs f in a bubble.
func withHost(t *testing.T, f func(*host)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { f(newHost(t, filepath.Join(t.TempDir(), "approval.db"))) })
}

// inBothForms runs f once with blocking calls, and once with calls in two phases.
func inBothForms(t *testing.T, name string, f func(*host)) {
	t.Helper()
	t.Run(name+", blocking", func(t *testing.T) {
		t.Parallel()
		withHost(t, f)
	})
	t.Run(name+", in two phases", func(t *testing.T) {
		t.Parallel()
		withHost(t, func(h *host) { h.twoPhase = true; f(h) })
	})
}

func newHost(t *testing.T, path string) *host {
	h := &host{t: t, path: path}
	h.open(owner, approval.Options{})
	var err error
	h.db, err = sqlite.Open(path, "_pragma=busy_timeout(5000)")
	h.must(err)
	t.Cleanup(func() { h.must(errors.Join(h.Close(), h.db.Close())) })
	return h
}

func (h *host) open(owner string, o approval.Options) {
	h.t.Helper()
	var err error
	h.Broker, err = approval.Open(h.t.Context(), h.path, owner, o)
	h.must(err)
	h.send = h.register(textTool{Name: "send", Describe: describeText})
	h.unwatch = h.Watch(chat, h.show)
}

func (h *host) reopen(owner string, o approval.Options) {
	h.t.Helper()
	h.must(h.Close())
	h.open(owner, o)
}

func (h *host) show(c approval.Card) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.shown = append(h.shown, c)
}

// register notes each run of the tool. Without a Run, it returns the text.
func (h *host) register(tool textTool) *gate {
	h.t.Helper()
	run := tool.Run
	tool.Run = func(ctx context.Context, c approval.Call, in text) (string, error) {
		h.mu.Lock()
		h.ran = append(h.ran, c.ID)
		h.mu.Unlock()
		if run == nil {
			return in.Text, nil
		}
		return run(ctx, c, in)
	}
	g, err := approval.Register(h.Broker, tool)
	h.must(err)
	return g
}

// describing returns a gate whose calls are all described as a.
func (h *host) describing(name string, a approval.Action) *gate {
	return h.register(textTool{Name: name, Describe: func(text) (approval.Action, error) { return a, nil }})
}

// An attempt is a call under way.
type attempt struct {
	card *approval.Card // nil if none was made
	// finish waits for Do. In two phases it is what calls Do.
	finish func() (string, error)
}

func (a attempt) err() error {
	_, err := a.finish()
	return err
}

// await is finish, for a test that looks at the result later or not at all.
func (a attempt) await() { _ = a.err() }

func (h *host) start(c approval.Call) attempt { return h.startAt(h.t.Context(), h.send, c) }

// startAt takes a call as far as it gets without an answer.
func (h *host) startAt(ctx context.Context, g *gate, c approval.Call) attempt {
	if h.twoPhase {
		card, err := g.Ask(ctx, c)
		if err != nil {
			return attempt{finish: func() (string, error) { return "", err }}
		} else if card != nil {
			c.Card = card.ID
			return attempt{card, sync.OnceValues(func() (string, error) { return g.Do(ctx, c) })}
		}
	}
	before := len(h.cards())
	a := attempt{finish: background(ctx, g, c)}
	if after := h.cards(); len(after) > before {
		a.card = &after[before]
	}
	return a
}

// background starts Do, and returns once it is done or blocked.
func background(ctx context.Context, g *gate, c approval.Call) (wait func() (string, error)) {
	var out string
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		out, err = g.Do(ctx, c)
	}()
	synctest.Wait()
	return func() (string, error) { <-done; return out, err }
}

func (h *host) answer(a attempt, d approval.Decision) error {
	h.t.Helper()
	if a.card == nil {
		h.t.Fatalf("there is no card to answer; the call gave %v", a.err())
	}
	return h.Answer(h.t.Context(), a.card.ID, d)
}

// grant allows a call for the chat, and runs it.
func (h *host) grant(g *gate, c approval.Call) {
	h.t.Helper()
	a := h.startAt(h.t.Context(), g, c)
	h.must(h.answer(a, approval.AllowChat))
	h.must(a.err())
}

// asks reports whether a call gets a card, which it denies. Without one the call must run.
func (h *host) asks(g *gate, c approval.Call) bool {
	h.t.Helper()
	a := h.startAt(h.t.Context(), g, c)
	if a.card == nil {
		h.must(a.err())
		return false
	}
	h.must(h.answer(a, approval.Deny))
	h.wantErr(a.err(), approval.ErrApprovalDenied)
	return true
}

// cards returns all that the watcher has been shown.
func (h *host) cards() []approval.Card {
	synctest.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.shown)
}

func (h *host) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *host) exec(query string) {
	h.t.Helper()
	_, err := h.db.Exec(query)
	h.must(err)
}

func (h *host) column(query string, args ...any) []string {
	h.t.Helper()
	rows, err := h.db.Query(query, args...)
	values, err := sqlite.Collect(rows, err, sqlite.One[string])
	h.must(err)
	return values
}

func (h *host) want(what string, got, want any) {
	h.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		h.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (h *host) wantErr(err error, code approval.Code) {
	h.t.Helper()
	if e, ok := errors.AsType[*approval.Error](err); !ok || e.Code != code || !errors.Is(err, code) {
		h.t.Errorf("got error %v, want an *Error with %s", err, code)
	}
}

func (h *host) wantDenied(err error, d approval.Decision, reason string) {
	h.t.Helper()
	got, _ := errors.AsType[*approval.Error](err)
	if want := (approval.Error{Code: approval.ErrApprovalDenied, Decision: d, Reason: reason}); got == nil || *got != want {
		h.t.Errorf("got error %v, want %v", err, &want)
	}
}

func (h *host) wantRow(id string, state approval.State, code string) {
	h.t.Helper()
	gotState, gotCode, err := h.Lookup(h.t.Context(), id)
	if err != nil || gotState != state || gotCode != code {
		h.t.Errorf("Lookup(%q) = %q, %q, %v; want %q, %q", id, gotState, gotCode, err, state, code)
	}
}

func (h *host) wantRuns(ids ...string) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.want("runs", h.ran, ids)
}

// wantEvents compares each event's kind, call, decision and reason.
func (h *host) wantEvents(events ...string) {
	h.t.Helper()
	h.want("events", h.column("SELECT concat_ws(' ', kind, call_id, decision, reason) FROM approval_events ORDER BY seq"), events)
}

// wantShown compares the call, decision and reason of each card that the watcher got.
func (h *host) wantShown(cards ...string) {
	h.t.Helper()
	var got []string
	for _, c := range h.cards() {
		got = append(got, summary(c))
	}
	h.want("cards shown", got, cards)
}

func summary(c approval.Card) string {
	s := c.CallID
	for _, part := range []string{string(c.Decision), c.Reason} {
		if part != "" {
			s += " " + part
		}
	}
	return s
}

// wantNoTrace checks that nothing was stored, shown or run.
func (h *host) wantNoTrace() {
	h.t.Helper()
	h.want("rows", h.column("SELECT id FROM approval_calls"), []string(nil))
	h.wantEvents()
	h.wantShown()
	h.wantRuns()
}
