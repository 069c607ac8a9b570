package approval

import (
	"slices"
	"time"
)

// A watcher has a queue of its own, so that a slow one holds up nobody.
type watcher struct {
	show    func(Card)
	queue   []Card
	showing bool
}

// Watch calls show with the chat's pending cards, and then with each card as it
// is made and as it ends, once that is stored. Only a card with an empty
// Decision needs an answer. The calls come one at a time and in order, on a
// goroutine of the Broker's. show may call the Broker, and may be slow. If it
// panics, it has missed that card and gets the next.
//
// After stop, only a call of show that is already under way goes on. The chat's
// cards stay pending for the next watcher.
func (b *Broker) Watch(chat string, show func(Card)) (stop func()) {
	if show == nil || len(chat) > maxID { // no call has such a chat
		return func() {}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	w := &watcher{show: show}
	for _, p := range b.pendingInLocked(chat) {
		b.enqueueLocked(w, p.card)
	}
	b.watchers[chat] = append(b.watchers[chat], w)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		w.queue = nil
		b.watchers[chat] = slices.DeleteFunc(b.watchers[chat], func(other *watcher) bool { return other == w })
		if len(b.watchers[chat]) == 0 {
			delete(b.watchers, chat)
		}
	}
}

// Idle tells how long a chat has been stalled, for a host that ends stalled work
// and must not count the person's time. It returns 0 while the chat has a
// pending card, and otherwise the time since lastProgress or the end of the last
// card that this Broker made for the chat, whichever is later.
func (b *Broker) Idle(chat string, lastProgress time.Time) time.Duration {
	if len(chat) > maxID { // no call has such a chat
		return max(0, time.Since(lastProgress))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.pendingInLocked(chat)) > 0 {
		return 0
	}
	return max(0, min(time.Since(lastProgress), time.Since(b.lastEnd[chat])))
}

func (b *Broker) pendingInLocked(chat string) []*parked {
	return b.parkedCallsLocked(func(p *parked) bool { return p.chat == chat && p.pending() })
}

func (b *Broker) announceLocked(cards ...Card) {
	for _, card := range cards {
		for _, w := range b.watchers[card.Chat] {
			b.enqueueLocked(w, card)
		}
	}
}

func (b *Broker) enqueueLocked(w *watcher, card Card) {
	w.queue = append(w.queue, card.clone())
	if !w.showing {
		w.showing = true
		b.busy++
		go b.deliver(w)
	}
}

func (b *Broker) deliver(w *watcher) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.doneLocked()
	for len(w.queue) > 0 {
		card := w.queue[0]
		w.queue = w.queue[1:]
		b.whileUnlocked(func() {
			defer func() { _ = recover() }()
			w.show(card)
		})
	}
	w.showing = false
}
