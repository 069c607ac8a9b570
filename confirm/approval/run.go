package approval

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

// A State is where a call stands in the ledger. The last three are final.
type State string

const (
	// Prepared means that the call is parked, and has not run.
	Prepared State = "prepared"
	// Dispatched means that Run has been, or is about to be, called.
	Dispatched State = "dispatched"
	// Succeeded means that Run returned a result, and the tool's Outcome, if it has
	// one, called that a success.
	Succeeded State = "succeeded"
	// Failed means that the call never ran, or ran and failed.
	Failed State = "failed"
	// OutcomeUnknown means that the call may or may not have had its effect.
	OutcomeUnknown State = "outcome_unknown"
)

// The ledger's codes, besides those that are a [Code].
const (
	codeFailed          = "executor_failed"
	codePanicked        = "executor_panicked"
	codeInterrupted     = "executor_interrupted"
	codeReportedFailure = "executor_reported_failure"
	codeReportedUnknown = "executor_reported_outcome_unknown"
	codeStoreFailed     = "store_failed"
)

// A verdict is what the ledger holds about a call.
type verdict struct {
	state State
	code  string
}

type result[Out any] struct {
	out Out
	err error
	verdict
}

var errAbandoned = errors.New("approval: the Broker was closed while the tool ran: it may have had its effect, so check before calling again")

// execute runs a dispatched job and stores its verdict.
func (j *job[Out]) execute(ctx context.Context, b *Broker) (Out, error) {
	r := j.supervise(ctx, b)
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.doneLocked()
	// A failure to store is not returned: it would invite a retry of what has run.
	b.ledger.commitEventually(nil, setState(j.id, r.verdict, b.now()))
	return r.out, r.err
}

func (j *job[Out]) supervise(ctx context.Context, b *Broker) result[Out] {
	if err := ctx.Err(); err != nil { // it ended during the commit
		return result[Out]{err: caused{cancelled(callerGone), err}, verdict: verdict{Failed, string(ErrApprovalDenied)}}
	}
	deadline := time.Now().Add(runLimit)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	defer context.AfterFunc(b.life, cancel)()
	limit := time.NewTimer(time.Until(deadline))
	defer limit.Stop()

	results := make(chan result[Out], 1)
	go j.call(ctx, func(r result[Out]) {
		if time.Now().Before(deadline) {
			results <- r
		}
	})
	select {
	case r := <-results:
		return r
	case <-limit.C:
		<-ctx.Done() // so that Run sees the deadline, and not our cancel
		return j.cutShort(string(ErrExecutorTimeout), &Error{Code: ErrExecutorTimeout})
	case <-b.shut:
		return j.cutShort(codeInterrupted, errAbandoned)
	}
}

// call reports once, however the host's functions end.
func (j *job[Out]) call(ctx context.Context, report func(result[Out])) {
	var r result[Out]
	defer func() {
		if r.state == "" {
			r = j.cutShort(codePanicked, panicked(recover()))
		}
		report(r)
	}()
	// This is as late as can be, and off the Broker's lock, since a disk can hang.
	if slices.ContainsFunc(j.attachments, attachment.hasChanged) {
		r.err, r.verdict = fileChanged(), verdict{Failed, string(ErrNotPending)}
		return
	}
	r.out, r.err = j.run(ctx, j.toolsCall())
	r.verdict = j.judge(r.out, r.err, ctx.Err() != nil)
}

func (j *job[Out]) judge(out Out, err error, interrupted bool) verdict {
	switch {
	case err != nil && interrupted && j.outcome == nil:
		return j.cutShort(codeInterrupted, err).verdict
	case err != nil:
		return verdict{Failed, codeFailed}
	case j.outcome == nil:
		return verdict{state: Succeeded}
	}
	switch j.outcome(out) {
	case confirm.Succeeded:
		return verdict{state: Succeeded}
	case confirm.Failed:
		return verdict{Failed, codeReportedFailure}
	default:
		return verdict{OutcomeUnknown, codeReportedUnknown}
	}
}

// cutShort is the result of a run that did not say how it ended.
func (j *job[Out]) cutShort(code string, err error) result[Out] {
	if j.readOnly {
		return result[Out]{err: err, verdict: verdict{Failed, code}}
	}
	return result[Out]{err: err, verdict: verdict{OutcomeUnknown, code}}
}

// panicked quotes only the runtime, since any other value may hold a person's text.
func panicked(value any) error {
	what := fmt.Sprintf("%T", value)
	if err, ok := value.(runtime.Error); ok {
		what = err.Error()
	}
	return fmt.Errorf("approval: the tool panicked (%s): it may have had its effect, so check before calling again", what)
}
