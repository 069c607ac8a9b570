// Package approval asks the person before an agent's sensitive call runs.
//
// A gated call runs at most once, as the person was shown it, and only while its
// caller waits. The caller counts as waiting until its context ends.
//
// The host opens a [Broker] and keeps it. For each tool it calls [Register], and
// hands the [Gate] to the model's side. A call that needs consent is parked: it
// is held back until the person answers its [Card]. The card reaches the person
// in one of two ways:
//
//   - Blocking: [Gate.Do] waits, a function given to [Broker.Watch] shows the
//     card, and the host calls [Broker.Answer].
//   - Two-phase, for a protocol in which a question ends the request:
//     [Gate.Ask] returns the card, and a later request calls [Broker.Answer]
//     and then [Gate.Do] with the card's ID.
//
// The answer [AllowChat] is a grant: it also covers later calls of that kind in
// the same chat, but never a message with files. A chat here is the host's
// conversation with its model, and not a chat in Messages.
//
// Package sendtool has the tool that sends a message. One of a host's own calls the
// outbox's CheckRepeat in its Describe, and returns [RepeatMessage] for a repeat. Its
// Run copies Repeats and Shown from [Call.Approved] to the outbox's Request.
//
// A Card, Call, Action or Field given to slog shows no text, address or card ID. A
// slice of them that is logged whole is not redacted.
//
// Every call that is parked or run has a row in a ledger, in the Broker's own
// SQLite file. After a crash the ledger tells what may have happened, and
// nothing is run again.
package approval
