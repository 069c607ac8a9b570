package atspi

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/sendproof/sendproof/reader/window"
)

const (
	// A Reader asks about one element at a time, and would spend most of a read
	// waiting for the bus. So asking about one also starts on its next siblings.
	lookAhead = 8

	// Such a fetch outlives the call that started it, but not by more than this.
	fetchTimeout = time.Second
)

// A node is an element as it was when it was fetched. Each call of Windows or
// Children makes new nodes, so nothing is kept from one read to the next.
type node struct {
	bus  *dbus.Conn
	ref  reference
	next *node // sibling

	start   sync.Once
	fetched chan struct{}
	element element
	err     error
}

// newNodes withholds any child that is not the owner's. Through one, an app
// that was approved could show another that was not.
func newNodes(bus *dbus.Conn, owner string, refs []reference) []window.Node {
	nodes := make([]window.Node, len(refs))
	var next *node
	for i := len(refs) - 1; i >= 0; i-- {
		if refs[i].Name == owner {
			next = &node{bus: bus, ref: refs[i], next: next, fetched: make(chan struct{})}
			nodes[i] = next
		}
	}
	return nodes
}

func (n *node) await(ctx context.Context) (element, error) {
	for i, sibling := 0, n; i <= lookAhead && sibling != nil; i, sibling = i+1, sibling.next {
		sibling.start.Do(func() { go sibling.fetch() })
	}
	select {
	case <-n.fetched:
		return n.element, n.err
	case <-ctx.Done():
		return element{}, ctx.Err()
	}
}

func (n *node) send(ctx context.Context, method string, args ...any) reply {
	return send(ctx, n.bus, n.ref, method, args...)
}

func (n *node) Role(ctx context.Context) (role, subrole string, err error) {
	e, err := n.await(ctx)
	return e.role, e.subrole, err
}

func (n *node) Info(ctx context.Context) (window.Info, error) {
	e, err := n.await(ctx)
	return e.info, err
}

func (n *node) Children(ctx context.Context, s window.Set, from, count int) ([]window.Node, int, error) {
	if s != window.AllChildren {
		return nil, 0, errors.ErrUnsupported
	}
	e, err := n.await(ctx)
	if err != nil {
		return nil, 0, err
	}
	from = min(from, e.childCount)
	count = min(count, e.childCount-from)
	if len(e.children) == e.childCount {
		return newNodes(n.bus, n.ref.Name, e.children[from:from+count]), e.childCount, nil
	}
	refs, err := n.childrenAt(ctx, from, count)
	return newNodes(n.bus, n.ref.Name, refs), e.childCount, err
}

func (n *node) childrenAt(ctx context.Context, from, count int) ([]reference, error) {
	replies := make([]reply, count)
	for i := range replies {
		replies[i] = n.send(ctx, accessible+".GetChildAtIndex", int32(from+i))
	}
	refs := make([]reference, count)
	for i, reply := range replies {
		if err := reply.store(&refs[i]); err != nil {
			return nil, err
		}
	}
	return refs, nil
}
