package approval

import "time"

// ShiftWallClock moves b's wall clock without its timers, as sleep does.
func (b *Broker) ShiftWallClock(d time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := b.now
	b.now = func() time.Time { return before().Add(d) }
}

// Held returns how many calls and watched chats b keeps in memory.
func (b *Broker) Held() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.parked) + len(b.watchers)
}

// Grants returns how many grants b keeps in memory.
func (b *Broker) Grants() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.grants)
}

// DoNotWaitForLocks saves a test the real time that SQLite would wait.
func (b *Broker) DoNotWaitForLocks() error {
	return b.ledger.transact([]write{{query: "PRAGMA busy_timeout = 0"}})
}
