package approval

import (
	"bytes"
	"context"
	"errors"
	"slices"
)

// A pastCall is what the ledger holds of a call.
type pastCall struct {
	verdict
	tool, chat string
	input      []byte
}

// ran reports that the call's Run was called, or is about to be.
func (p pastCall) ran() bool {
	return p.state != Prepared && (p.state != Failed || slices.Contains(codesOfARun, p.code))
}

var codesOfARun = []string{codeFailed, codePanicked, codeInterrupted, codeReportedFailure, string(ErrExecutorTimeout)}

func (p pastCall) answered() bool {
	return p.state == Succeeded || p.code == codeReportedFailure || p.code == codeReportedUnknown
}

// earlierRun returns the run that the job retries, if the tool can replay
// that. It returns nil for a new ID, or for a tool without Replay. Any
// other use of a known ID is refused.
func (j *job[Out]) earlierRun(ctx context.Context, b *Broker) (*EarlierRun, error) {
	if j.replay == nil {
		return nil, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkLive(ctx); err != nil {
		return nil, err
	}
	_ = b.ledger.catchUp() // what is stored can be read regardless
	switch past, err := b.ledger.lookup(j.id); {
	case errors.Is(err, ErrUnknownCall):
		return nil, nil
	case err != nil:
		return nil, err
	case past.tool != j.tool || past.chat != j.chat || !bytes.Equal(past.input, j.input[:]):
		return nil, refusal(ErrInvocationReplayed, "the earlier call had other input, or another tool or chat: a new call needs a new ID")
	case past.state == Prepared:
		return nil, refusal(ErrInvocationReplayed, "the earlier call is still waiting for the person")
	case !past.ran():
		return nil, refusal(ErrInvocationReplayed, "the earlier call ended as %s and never ran, so nothing was sent or changed", past.code)
	default:
		return &EarlierRun{past.state, past.answered()}, nil
	}
}

// answerRetry calls Replay under the same limits as Run.
func (j *job[Out]) answerRetry(ctx context.Context, b *Broker, earlier EarlierRun) (Out, error) {
	j.given.Earlier, j.run = earlier, j.replay
	r := j.supervise(ctx, b)
	return r.out, r.err
}
