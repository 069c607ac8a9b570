package sendtool

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/receipt"
)

var errIDTaken = fmt.Errorf("sendtool: %w: another send has this ID, so this call sent nothing: a new call needs a new ID", receipt.ErrConflict)

func (t Tools) replay(ctx context.Context, c approval.Call, _ Input) (outbox.Entry, error) {
	e, found, err := t.entryOfRun(ctx, c.ID, c.Earlier)
	if !found && err == nil {
		e = withoutEntry(entryKey{t.Chat, c.ID}, endedUnanswered(c.Earlier))
	}
	return e, err
}

func (t Tools) replayBatch(ctx context.Context, c approval.Call, in BatchInput) (BatchResult, error) {
	entries, found := make([]outbox.Entry, len(in.Messages)), make([]bool, len(in.Messages))
	for i := range entries {
		var err error
		if entries[i], found[i], err = t.entryOfRun(ctx, idInBatch(c.ID, i), c.Earlier); err != nil {
			return BatchResult{}, err
		}
	}
	// A batch's entries are deleted together, so one that is left vouches for the gaps.
	hadFailure := c.Earlier.Answered && c.Earlier.State != approval.Succeeded
	gapsAreUnsent := endedUnanswered(c.Earlier) || hadFailure && slices.Contains(found, true)
	for i, input := range in.Messages {
		if found[i] {
			continue
		}
		entries[i] = withoutEntry(entryKey{t.Chat, idInBatch(c.ID, i)}, gapsAreUnsent)
		if earlier, ok := t.leftOutFor(ctx, input, c.Earlier); ok {
			entries[i], entries[i].Replayed = earlier, true
		}
	}
	return BatchResult{entries}, nil
}

// leftOutFor returns the earlier entry because of which a batch left a message out.
func (t Tools) leftOutFor(ctx context.Context, in Input, run approval.EarlierRun) (_ outbox.Entry, ok bool) {
	d, err := t.draft(ctx, in)
	drafts := []draft{d}
	if err != nil || t.foresee(ctx, drafts) != nil {
		return outbox.Entry{}, false
	}
	if r := drafts[0].Repeat; r != nil && r.Whole {
		return r.Earlier, true
	}
	if run.State != approval.Succeeded { // a send that no longer guards may be any old one
		return outbox.Entry{}, false
	}
	e, err := t.Outbox.Find(ctx, d.message)
	return e, err == nil
}

// entryOfRun is recheck for an ID that a run was to send. A run that returned an error
// sent nothing, so an entry that may have gone out is another send's.
func (t Tools) entryOfRun(ctx context.Context, id string, run approval.EarlierRun) (_ outbox.Entry, found bool, _ error) {
	e, found, err := t.recheck(ctx, entryKey{t.Chat, id})
	if found && run.State == approval.Failed && !run.Answered && !e.Result.SafeToRetry() {
		return outbox.Entry{}, false, errIDTaken
	}
	return e, found, err
}

// recheck returns a stored entry as Replayed, if there is one.
func (t Tools) recheck(ctx context.Context, key entryKey) (_ outbox.Entry, found bool, _ error) {
	switch e, err := t.Outbox.Recheck(ctx, key.Chat, key.ID); {
	case e.Result.Status != "": // what was found is true even if it could not be stored
		e.Replayed = true
		return e, true, nil
	case errors.Is(err, receipt.ErrAbsent):
		return outbox.Entry{}, false, nil
	default:
		return outbox.Entry{}, false, err
	}
}

// endedUnanswered reports whether a run is over, and never returned an entry. If the
// outbox has none either, the run did not get that far.
func endedUnanswered(run approval.EarlierRun) bool {
	return run.State != approval.Dispatched && !run.Answered
}

// withoutEntry is the answer for an ID that the outbox does not have. Unless it is known
// to be unsent, its run may yet reach the outbox, or its entry has been deleted.
func withoutEntry(key entryKey, unsent bool) outbox.Entry {
	e := outbox.Entry{Chat: key.Chat, ID: key.ID, Replayed: true, Result: confirm.Result{Status: confirm.NotSent}}
	if !unsent {
		e.Result = confirm.Result{Status: confirm.Unconfirmed, Reason: confirm.CheckStopped}
	}
	return e
}
