// Package receipt lets a chat host answer a retried command as it did the first
// time, without running it again.
//
// A command's effect is what it writes to the database. Its [Receipt] is written
// to SQLite in the same transaction as that effect, so no crash can leave one
// without the other. There is nothing to reserve beforehand and nothing to
// prune: a receipt lives as long as its chat.
//
// [Open] makes a store with a file of its own, and [New] one in the host's
// database. [Store.Do] runs a command at most once. [Store.Insert] is for a host
// that runs the transaction itself.
//
// A receipt that cannot be understood is [ErrUnreadable], and never taken for a
// command that has not run. A damaged index can still hide one.
package receipt
