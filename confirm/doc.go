// Package confirm tells what became of a text sent through Apple Messages.
//
// Messages reports success whether or not a text went out, and can hang although
// it did. A [Checker] therefore ignores what the sender says, unless it is
// [ErrNotSent]. It notes the newest row of the Messages history, calls the
// host's sender, and then watches the history for this message's row. That
// watching is called the check.
//
// Two promises hold on every path: the sender is called at most once, and
// success is never claimed without a row that shows it. In doubt the status is
// [Unconfirmed], which is not an error, because callers retry errors.
//
// A message's parts are its text and each of its files, and each part is judged
// separately. A [Result] has a [Ticket], with which the send can be checked
// again later.
//
// The package does no I/O of its own. Package reader provides the [History] of a
// Mac, package messagestest a stand-in for tests, and package outbox extends the
// first promise across retries and crashes.
package confirm
