package approval

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"reflect"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/receipt"
)

// A request is a call that its schema has passed.
type request struct {
	tool, chat, id  string
	input           receipt.Hash
	gated, readOnly bool
	describeOnce    bool

	// These are set once Describe has passed it too.
	action      Action
	attachments []attachment // the action's Files, as Describe left them
}

// A job is a request with the tool's functions, bound to its input.
type job[Out any] struct {
	request
	given      Call
	describeIt func() (Action, error) // nil without a Describe
	run        func(context.Context, Call) (Out, error)
	replay     func(context.Context, Call) (Out, error) // nil without a Replay
	outcome    func(Out) confirm.Outcome
}

// prepare checks a call against the tool's schema.
func (t Tool[In, Out]) prepare(keys inputChecker, c Call) (j job[Out], err error) {
	switch {
	case c.Chat == "":
		return j, refusal(ErrInvalidToolInput, "the call has no Chat")
	case len(c.Chat) > maxID || len(c.ID) > maxID:
		return j, refusal(ErrInvalidToolInput, "the call's Chat or ID is over 1 KiB")
	case len(c.Input) > maxInput:
		return j, refusal(ErrInputTooLargeToApprove, "the input is over 2 MiB")
	case len(c.Input) == 0:
		c.Input = json.RawMessage("{}")
	default:
		c.Input = bytes.Clone(c.Input)
	}
	hash, err := receipt.HashOf(c.Input)
	if err != nil {
		return j, refusal(ErrInvalidToolInput, "input must be one JSON object, in UTF-8, that repeats no key")
	}
	if err := keys.check(reflect.TypeFor[In](), c.Input); err != nil {
		return j, err
	}
	var toDescribe, toRun In // apart, since Describe may change its own
	if err := cmp.Or(keys.decode(c.Input, &toDescribe), keys.decode(c.Input, &toRun)); err != nil {
		return j, err
	}
	j = job[Out]{
		request: request{
			tool: t.Name, chat: c.Chat, id: c.ID, input: hash,
			gated: t.gated(), readOnly: t.ReadOnly, describeOnce: t.DescribeOnce,
		},
		given:   Call{Chat: c.Chat, Card: c.Card, Input: c.Input},
		run:     func(ctx context.Context, c Call) (Out, error) { return t.Run(ctx, c, toRun) },
		outcome: t.Outcome,
	}
	if j.id == "" {
		j.id = randomID()
	}
	if t.Describe != nil {
		j.describeIt = func() (Action, error) { return t.Describe(toDescribe) }
	}
	if t.Replay != nil {
		j.replay = func(ctx context.Context, c Call) (Out, error) { return t.Replay(ctx, c, toRun) }
	}
	return j, nil
}

// describe gives the job its action, or returns why there can be none.
func (j *job[Out]) describe() error {
	if j.describeIt == nil {
		return nil
	}
	action, err := j.describeIt()
	if err != nil {
		j.action.Files = action.Files
		return caused{refusal(ErrPolicyDenied, "%v", err), err}
	}
	if len(action.Resource) > maxInput {
		return refusal(ErrInputTooLargeToApprove, "the resource is over 2 MiB")
	}
	j.action = action.clone() // Describe may use its slices again
	if j.gated {
		j.attachments = attachmentsOf(j.action)
	}
	return nil
}

// toolsCall returns the call as the tool's functions get it.
func (j *job[Out]) toolsCall() Call {
	c := j.given
	if c.ID = j.id; j.gated {
		c.Approved = j.action.clone()
	}
	return c
}

func randomID() string {
	var id [16]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
