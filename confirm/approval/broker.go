package approval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	closeGrace = 5 * time.Second
	maxPath    = 4 << 10
)

// Options are a Broker's settings. A zero field means its default.
type Options struct {
	// GrantFor is how long [AllowChat] lasts: 1 hour by default, 24 at most. Setting
	// the clock back lengthens a grant, but one with over 24 hours left counts as expired.
	// Expired grants are deleted at each Open and Answer.
	GrantFor time.Duration

	// AppName returns the name of the app with this id, or "". It is called
	// once for each card about reading a window, whose preview starts with
	// "Name · id", with up to 40 characters of the name. Default: the bare id is shown.
	AppName func(id string) string
}

// A Broker holds the cards, the grants and the ledger. It belongs to the host:
// whoever has it can answer for the person. It is safe for concurrent use.
//
// If the ledger cannot store a new card, an answer, Dispatched or a Clear, that call
// returns the error, and nothing runs. Three things happen even if they cannot be stored:
// a card expires, a caller leaves, and Run's result is returned. Those are stored at a
// later write or Lookup, and watchers hear of them then. If Close cannot store them
// either, it says so, and the next Open treats them as after a crash.
type Broker struct {
	options Options
	owner   digest
	now     func() time.Time // the wall clock

	life    context.Context // ends when Close begins
	endLife context.CancelFunc
	quiet   chan struct{} // signalled when busy reaches 0
	shut    chan struct{} // closed when Close has stopped waiting

	// mu puts all decisions, and their commits, in one order. It is never held
	// during a wait, or a call of the host's code. A method whose name ends in
	// Locked needs it held, and so does every method of the ledger.
	mu       sync.Mutex
	ledger   *ledger
	grants   grants
	tools    map[string]bool
	parked   map[string]*parked // by card ID
	cards    int                // made so far
	pending  int                // cards that have not ended
	watchers map[string][]*watcher
	lastEnd  map[string]time.Time // of each chat's last card
	busy     int                  // runs and deliveries under way, and 1 until Close
}

// Open opens or creates the Broker's file at path. For ":memory:" there is no
// file. The owner is any name, of at most 1 KiB, for whoever answers the cards:
// opening under another name revokes all grants.
//
// Open runs nothing again. Cards from before expire, calls that were parked
// fail, and calls that were running become [OutcomeUnknown], or [Failed] if they
// were ReadOnly. While another Broker has the file, it returns [ErrStoreBusy].
func Open(ctx context.Context, path, owner string, o Options) (*Broker, error) {
	switch {
	case path == "":
		return nil, errors.New(`approval: there is no path: give a file's, or ":memory:"`)
	case len(path) > maxPath:
		return nil, errors.New("approval: the path is over 4 KiB: give a shorter one")
	case len(owner) > maxID:
		return nil, errors.New("approval: the owner is over 1 KiB: give a shorter name")
	case o.GrantFor < 0 || o.GrantFor > maxGrant:
		return nil, fmt.Errorf("approval: GrantFor is %v: make it at most 24 hours, or 0 for 1 hour", o.GrantFor)
	case ctx.Err() != nil:
		return nil, fmt.Errorf("approval: open: %w", ctx.Err())
	}
	o.GrantFor = cmp.Or(o.GrantFor, time.Hour)
	if o.AppName == nil {
		o.AppName = func(string) string { return "" }
	}
	b := &Broker{
		options: o, owner: sha256.Sum256([]byte(owner)),
		now:   func() time.Time { return time.Now().Round(0) },
		quiet: make(chan struct{}, 1), shut: make(chan struct{}), busy: 1,
		tools: map[string]bool{}, parked: map[string]*parked{},
		watchers: map[string][]*watcher{}, lastEnd: map[string]time.Time{},
	}
	var err error
	if b.ledger, err = openLedger(ctx, path); err != nil {
		return nil, explainReadOnly(err)
	}
	now := b.now()
	if err = b.ledger.commit(slices.Concat(endUnfinished(now), revokeOtherOwners(b.owner, now), []write{pruneGrants(now)})...); err == nil {
		b.grants, err = b.ledger.loadGrants()
	}
	if err != nil {
		return nil, errors.Join(explainReadOnly(err), b.ledger.close())
	}
	b.life, b.endLife = context.WithCancel(context.Background())
	return b, nil
}

// Lookup returns a call's state and, for Failed and OutcomeUnknown, a code that
// says why. A call that was neither parked nor run is [ErrUnknownCall].
//
// Failed has these codes:
//
//   - approval_denied: it was denied, expired or cancelled, was allowed but no Do came
//     for it, or was parked at a crash.
//   - not_pending: another call used up its card, or its action or a file changed.
//   - policy_denied: Describe refused it in the second phase.
//   - store_failed: Dispatched could not be stored.
//   - executor_failed: Run returned an error.
//   - executor_reported_failure: the tool's Outcome called the result a failure.
//
// OutcomeUnknown has these. For a ReadOnly tool, all but the first are Failed.
//
//   - executor_reported_outcome_unknown: Outcome called the result neither.
//   - executor_interrupted: Run was cut off by a crash, outlasted Close, or, in a tool
//     without Outcome, returned an error after its context had ended.
//   - executor_timeout: Run had not returned at 120 s.
//   - executor_panicked: Run or Outcome panicked.
func (b *Broker) Lookup(ctx context.Context, callID string) (s State, code string, err error) {
	if err := ctx.Err(); err != nil {
		return "", "", fmt.Errorf("approval: look up a call: %w", err)
	}
	if len(callID) > maxID {
		return "", "", ErrUnknownCall
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	_ = b.ledger.catchUp() // what is stored can be read regardless
	past, err := b.ledger.lookup(callID)
	return past.state, past.code, err
}

// Close cancels the parked calls, ends the context of those that run, and
// frees the file. It waits up to 5 s for their results and for the watchers. A
// call that is still running then is left to the next Open, as after a crash.
// Closing again does nothing.
func (b *Broker) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() != nil {
		return nil
	}
	b.endLife()
	calls := b.parkedCallsLocked(func(*parked) bool { return true })
	b.refuseNowLocked(cancelled(closed), calls...)
	for _, p := range calls {
		b.forgetLocked(p)
	}
	b.doneLocked()
	b.whileUnlocked(func() {
		grace := time.NewTimer(closeGrace)
		defer grace.Stop()
		select {
		case <-b.quiet:
		case <-grace.C:
		}
	})
	close(b.shut)
	for _, watchers := range b.watchers {
		for _, w := range watchers {
			w.queue = nil
		}
	}
	clear(b.watchers)
	return b.ledger.close()
}

func (b *Broker) claimName(tool string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tools[tool] {
		return errors.New("another tool has this name: choose a new one")
	}
	b.tools[tool] = true
	return nil
}

// doneLocked counts off one thing that Close waits for.
func (b *Broker) doneLocked() {
	if b.busy--; b.busy == 0 {
		select {
		case b.quiet <- struct{}{}:
		default:
		}
	}
}

// whileUnlocked lets go of mu, which the caller holds, for the time of f. So
// anything may have changed when it returns.
func (b *Broker) whileUnlocked(f func()) {
	b.mu.Unlock()
	defer b.mu.Lock()
	f()
}
