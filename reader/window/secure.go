package window

import (
	"context"
	"errors"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// A probe is a Node whose role is known. The rest of the package reaches a Node
// only through one, so nothing can ask a secure field for its value, its length
// or its children.
type probe struct {
	node          Node
	role, subrole string
}

func newProbe(ctx context.Context, n Node) (probe, error) {
	if n == nil {
		return probe{}, ErrGone
	}
	p := probe{node: n}
	err := call(ctx, func(ctx context.Context) (err error) {
		p.role, p.subrole, err = n.Role(ctx)
		return err
	})
	if !isRoleName(p.role) {
		p.role = "AXUnknown"
	}
	if !isRoleName(p.subrole) {
		p.subrole = ""
	}
	return p, err
}

// inspect asks a Node what it is and where.
func inspect(ctx context.Context, n Node) (probe, Info, error) {
	p, err := newProbe(ctx, n)
	if err != nil {
		return probe{}, Info{}, err
	}
	info, err := p.info(ctx)
	return p, info, err
}

// isSkippable reports a node that is gone, or that has no role and so might be
// a secure field.
func isSkippable(err error) bool {
	return errors.Is(err, ErrGone) || errors.Is(err, errors.ErrUnsupported)
}

func (p probe) is(role string) bool { return p.role == role || p.subrole == role }
func (p probe) secure() bool        { return p.is("AXSecureTextField") || p.is(MaybeSecure) }

func (p probe) info(ctx context.Context) (info Info, err error) {
	err = call(ctx, func(ctx context.Context) error {
		info, err = p.node.Info(ctx)
		return err
	})
	if err != nil {
		return Info{}, optional(err)
	}
	return info, nil
}

// value returns the raw text, and its length as the Source gives it.
func (p probe) value(ctx context.Context) (text string, chars int, err error) {
	if p.secure() {
		return "", 0, nil
	}
	err = call(ctx, func(ctx context.Context) error {
		text, chars, err = p.node.Value(ctx, displaytext.MaxChars)
		return err
	})
	if err != nil {
		return "", 0, optional(err)
	}
	return text, chars, nil
}

// A batch is a run of the nodes of one Set.
type batch struct {
	set   Set
	from  int
	nodes []Node
	total int // of the whole Set
}

// children returns at most n nodes, whatever the Source does. A Set that the
// node does not have is empty.
func (p probe) children(ctx context.Context, s Set, from, n int) (batch, error) {
	b := batch{set: s, from: from}
	if p.secure() {
		return b, nil
	}
	err := call(ctx, func(ctx context.Context) error {
		nodes, total, err := p.node.Children(ctx, s, from, n)
		if err == nil {
			b.nodes, b.total = nodes[:min(n, len(nodes))], max(total, len(nodes))
		}
		return err
	})
	return b, optional(err)
}
