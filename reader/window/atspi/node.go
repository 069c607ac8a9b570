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

	// Such a fetch outlives the call that started it. This ends it if the app
	// never answers, and is longer than any caller is expected to wait.
	fetchTimeout = 10 * time.Second
)

// A node is an element as it was when it was fetched. Each call of Windows or
// Children makes new nodes, so nothing is kept from one read to the next.
type node struct {
	bus     *dbus.Conn
	toolkit toolkit
	ref     reference
	next    *node // sibling

	isRoot, isWindow bool // the top of an app's tree, and a child of it

	// A child in a long list starts with its parent's ref and its own index, so
	// that no one call of Children has to wait for a hundred replies.
	index *int32

	start   sync.Once
	fetched chan struct{}
	element element
	err     error
}

// adopt makes the nodes for children. It withholds any that is another
// process's: through one, an app that was approved could show one that was not.
func (n *node) adopt(refs []reference) []window.Node {
	return siblings(len(refs), func(i int) *node {
		if refs[i].Name != n.ref.Name {
			return nil
		}
		return &node{bus: n.bus, toolkit: n.toolkit, ref: refs[i], isWindow: n.isRoot}
	})
}

func siblings(count int, build func(i int) *node) []window.Node {
	nodes := make([]window.Node, count)
	var next *node
	for i := count - 1; i >= 0; i-- {
		if n := build(i); n != nil {
			n.next, n.fetched = next, make(chan struct{})
			nodes[i], next = n, n
		}
	}
	return nodes
}

func (n *node) fetch() {
	defer close(n.fetched)
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	if n.index != nil {
		n.err = n.fetchReference(ctx)
	}
	if n.err == nil {
		n.err = n.fetchOutline(ctx)
	}
	if n.err == nil && !n.element.hidden() {
		n.err = n.fetchDetails(ctx)
	}
}

func (n *node) fetchReference(ctx context.Context) error {
	owner := n.ref.Name
	if err := n.send(ctx, accessible+".GetChildAtIndex", *n.index).store(&n.ref); err != nil {
		return err
	}
	if n.ref.Name != owner {
		return errors.ErrUnsupported // too late to withhold it, but it has no role to give
	}
	return nil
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
		return n.adopt(e.children[from : from+count]), e.childCount, nil
	}
	return siblings(count, func(i int) *node {
		return &node{bus: n.bus, toolkit: n.toolkit, ref: n.ref, index: new(int32(from + i))}
	}), e.childCount, nil
}
