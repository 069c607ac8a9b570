package sendtool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/receipt"
)

const maxBatch = 50

// BatchInput is several messages, which the person allows or denies together.
type BatchInput struct {
	Messages []Input `json:"messages"` // at most 50
}

// BatchResult is what became of a batch.
type BatchResult struct {
	Entries []outbox.Entry `json:"entries"` // one for each message, in order
}

// Batch returns the tool "send_messages", which puts up to 50 messages on one card.
// No grant covers it. It is refused whole if [Tools.Send] would refuse one of them, if
// one would repeat another, or if one repeats only a part of an earlier send, whose
// entry could not stand for it.
//
// The messages go out as with [outbox.Outbox.SendAll]. Those that are not handed over
// within 100 s are cancelled. A message that repeats an earlier send is marked on the
// card and is not sent: its entry is the earlier one, with Replayed. Any other entry's
// ID is the call's ID, a slash and the message's index.
//
// A retry under the same call ID gets the entries, checked again, and sends nothing.
// An error means that the call sent nothing.
func (t Tools) Batch() approval.Tool[BatchInput, BatchResult] {
	return approval.Tool[BatchInput, BatchResult]{
		Name:         "send_messages",
		Describe:     t.describeBatch,
		DescribeOnce: true,
		AllowNull:    true,
		Run:          t.sendBatch,
		Replay:       t.replayBatch,
		Outcome:      BatchResult.outcome,
	}
}

func (r BatchResult) outcome() confirm.Outcome {
	for _, worst := range []confirm.Outcome{confirm.OutcomeUnknown, confirm.Failed} {
		if slices.ContainsFunc(r.Entries, func(e outbox.Entry) bool { return e.Result.Status.Outcome() == worst }) {
			return worst
		}
	}
	return confirm.Succeeded
}

// A step is what a batch's card has shown for one message. The steps are the
// Resource of its Action, in JSON, which is how they get from Describe to Run.
type step struct {
	Address string
	Repeats *entryKey `json:",omitempty"` // if set, the message is not sent
}

type entryKey struct{ Chat, ID string }

func (t Tools) describeBatch(in BatchInput) (approval.Action, error) {
	if n := len(in.Messages); n == 0 || n > maxBatch {
		return approval.Action{}, fmt.Errorf("there are %d messages: give from 1 to %d", n, maxBatch)
	}
	return t.describe(in.Messages, batchCard)
}

// idInBatch returns the outbox's ID for one message of a call.
func idInBatch(call string, index int) string {
	const room = 1000 // an ID may have 1 KiB
	if len(call) > room {
		call = fmt.Sprintf("%x", sha256.Sum256([]byte(call)))
	}
	return fmt.Sprint(call, "/", index)
}

func (t Tools) sendBatch(ctx context.Context, c approval.Call, in BatchInput) (BatchResult, error) {
	var steps []step
	if json.Unmarshal([]byte(c.Approved.Resource), &steps) != nil || len(steps) != len(in.Messages) {
		return BatchResult{}, errNotApproved
	}
	ctx, cancel := context.WithTimeout(ctx, sendLimit)
	defer cancel()

	var (
		entries  = make([]outbox.Entry, len(steps))
		requests []outbox.Request
		places   []int // of each request among the messages
	)
	for i, s := range steps {
		m, err := in.Messages[i].messageTo(s.Address)
		switch id := idInBatch(c.ID, i); {
		case err != nil:
		case s.Repeats != nil:
			entries[i], err = t.earlierEntry(ctx, *s.Repeats)
		default:
			err = t.checkID(ctx, id, m)
			requests = append(requests, outbox.Request{Chat: t.Chat, Caller: c.Chat, ID: id, Message: m})
			places = append(places, i)
		}
		if err != nil {
			return BatchResult{}, err
		}
	}
	sent, errs := t.Outbox.SendAll(ctx, requests)
	for j, i := range places {
		entries[i] = inBatch(requests[j], sent[j], errs[j])
	}
	if !slices.ContainsFunc(entries, func(e outbox.Entry) bool { return !e.Result.SafeToRetry() }) {
		return BatchResult{entries}, cmp.Or(errs...) // so that a cause they all share is not lost
	}
	return BatchResult{entries}, nil
}

// earlierEntry returns the entry that stands for a message that is left out.
func (t Tools) earlierEntry(ctx context.Context, key entryKey) (outbox.Entry, error) {
	e, found, err := t.recheck(ctx, key)
	if !found {
		e = withoutEntry(key, false)
	}
	return e, err
}

// checkID refuses an ID that another message has, whose entry a retry would take for m's.
func (t Tools) checkID(ctx context.Context, id string, m confirm.Message) error {
	e, found, err := t.recheck(ctx, entryKey{t.Chat, id})
	if err != nil || !found || e.Result.SafeToRetry() {
		return err
	}
	if same, _ := t.Outbox.Find(ctx, m); same.Chat != t.Chat || same.ID != id {
		return errIDTaken
	}
	return nil
}

// inBatch turns what Send answered into an entry that needs no error beside it.
func inBatch(r outbox.Request, e outbox.Entry, err error) outbox.Entry {
	repeat, isRepeat := errors.AsType[*outbox.RepeatError](err)
	if isRepeat && repeat.Whole {
		e = repeat.Earlier
		e.Replayed = true
		return e
	}
	unsent := outbox.Entry{Chat: r.Chat, ID: r.ID, To: r.Message.To, Group: r.Message.Group}
	switch {
	case errors.Is(err, receipt.ErrConflict), errors.Is(err, receipt.ErrUnreadable): // the ID may have gone out before
		unsent.Result = confirm.Result{Status: confirm.Unconfirmed, Reason: confirm.CheckStopped, SendErr: err}
	case isRepeat, e.Result.Status == "":
		unsent.Result = confirm.Result{Status: confirm.NotSent, SendErr: err}
	default:
		return e
	}
	return unsent
}
