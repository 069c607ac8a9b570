// Package approval asks the person before an agent's sensitive call runs.
//
// A gated call runs at most once, as the person was shown it, and only while
// its caller waits. The caller's context stands for that wait.
//
// The host opens a [Broker] and keeps it. For each tool it calls [Register],
// and hands the [Gate] to the model's side. A call that needs consent is parked
// behind a [Card], which reaches the person in one of two ways:
//
//   - Blocking: [Gate.Do] waits, a function given to [Broker.Watch] shows the
//     card, and the host calls [Broker.Answer].
//   - Two-phase, for a protocol in which a question ends the request:
//     [Gate.Ask] returns the card, and a later request calls [Broker.Answer]
//     and then [Gate.Do] with the card's ID.
//
// A tool that sends through an outbox describes a repeat with [RepeatMessage],
// and its Run takes the person's consent to that from [Call.Approved].
//
// Every call that is parked or run has a row in a ledger, in the Broker's own
// SQLite file. After a crash the ledger tells what may have happened, and
// nothing is run again.
package approval
