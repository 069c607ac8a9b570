package approval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"

	"github.com/sendproof/sendproof/confirm"
)

const (
	maxInput = 2 << 20 // decoding can take sixty times as much memory
	maxID    = 1 << 10 // as for a receipt, which an allowed call may go on to need
)

// A Tool is something that the model can call.
//
// The struct In is the schema of its input. A field is required unless it is
// tagged omitempty or omitzero. A key that is unknown, in the wrong case or repeated
// is refused, and so are a wrong type, bad UTF-8, and null for what cannot be nil.
type Tool[In, Out any] struct {
	Name     string
	Ungated  string // if set, the tool never asks, and this says why
	ReadOnly bool   // a run that is cut short has changed nothing

	// AllowNull takes null for an optional field as if the field were left out. Many
	// models write that for the arguments they do not use.
	AllowNull bool

	// Describe says what a call would do. It is required unless the tool is
	// Ungated, and its error refuses the call even then. It must have no
	// effect: the two-phase form calls it in each phase, and a card is good
	// only while the Action stays the same, unless DescribeOnce is set.
	//
	// Beside an error that may tell whether a file exists, return an Action with
	// Files. If the person could not have been asked anyway, the refusal then says
	// only that, as it would if the file were there.
	Describe func(In) (Action, error)

	// DescribeOnce makes the second phase run the Action that the card showed,
	// without calling Describe again. Set it if Run acts on [Call.Approved] alone,
	// and what Describe looked up may change while the person decides.
	DescribeOnce bool

	// Run does it, within 120 s. Its error means that the call failed. It gets
	// the Call with its ID and Approved filled in.
	Run func(context.Context, Call, In) (Out, error)

	// Replay, if set, answers a call whose ID has already run with the same
	// tool, chat and input. There is no card, so it must have no effect. It has
	// 120 s, and gets the Call with Earlier filled in. The ledger stays as it is.
	Replay func(context.Context, Call, In) (Out, error)

	// Outcome, if set, tells from Run's result whether the call succeeded. It
	// also promises that an error from Run means no effect, even when the
	// context has ended.
	Outcome func(Out) confirm.Outcome
}

// A Call is one use of a tool.
type Call struct {
	Chat  string          // the host's conversation with the model; required, at most 1 KiB
	ID    string          // unique in the ledger, at most 1 KiB; if empty, that of Card's call, or else a random one
	Card  string          // for Do after Ask: the card's ID
	Input json.RawMessage // a JSON object of at most 2 MiB; empty means {}

	// Approved tells Run what the person allowed, on a card or by a grant. It
	// is zero for an Ungated tool. The Gate sets it, and ignores what it is given.
	Approved Action `json:"-"`

	// Earlier tells Replay of the first call with this ID. The Gate sets this too.
	Earlier EarlierRun `json:"-"`
}

// An EarlierRun is how the run of a call stands, when the call is made again.
type EarlierRun struct {
	State    State // [Dispatched] while Run has not returned
	Answered bool  // Run returned a result and no error, whatever its Outcome
}

// LogValue gives slog the call's identity, without its input or its card's ID.
func (c Call) LogValue() slog.Value {
	return slog.GroupValue(slog.String("chat", c.Chat), slog.String("id", c.ID), slog.Int("input_bytes", len(c.Input)))
}

// Register adds a tool under a name of its own, and returns its Gate.
func Register[In, Out any](b *Broker, t Tool[In, Out]) (*Gate[Out], error) {
	keys := inputChecker{}
	err := t.validate(keys)
	if err == nil {
		err = b.claimName(t.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("approval: register %q: %w", t.Name, err)
	}
	return &Gate[Out]{broker: b, prepare: func(c Call) (job[Out], error) { return t.prepare(keys, c) }}, nil
}

func (t Tool[In, Out]) validate(keys inputChecker) error {
	switch {
	case t.Name == "":
		return errors.New("the tool has no Name: give it one")
	case t.Run == nil:
		return errors.New("the tool has no Run: give it one")
	case t.Describe == nil && t.gated():
		return errors.New("the tool cannot ask: give it Describe, or say in Ungated why it need not")
	case reflect.TypeFor[In]().Kind() != reflect.Struct:
		return errors.New("the tool's input is not a struct: use one, even if it is struct{}")
	}
	err := keys.add(reflect.TypeFor[In]())
	if t.AllowNull {
		keys.allowNull()
	}
	return err
}

func (t Tool[In, Out]) gated() bool { return strings.TrimSpace(t.Ungated) == "" }
