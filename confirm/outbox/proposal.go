package outbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
)

// A proposal is a valid request, with all that the history has to say about
// whether it is a repeat. So no lock is held while the history is read.
type proposal struct {
	Request
	pieces  []ticket.Piece
	digests []ticket.Digest
	aliases []string

	rechecked  map[int64]record // by seq, whether or not the result could be stored
	recheckErr error            // why some of them may be out of date
	moreIsOut  bool             // a further part of the entry in Repeats has gone out
}

// propose fails only for an invalid message.
func (o *Outbox) propose(ctx context.Context, r Request) (*proposal, error) {
	pieces, err := piecesOf(r.Message)
	if err != nil {
		return nil, err
	}
	p := &proposal{
		Request: r, pieces: pieces, digests: digestsOf(r.Message, pieces),
		aliases: o.aliasesOf(ctx, r.Message), rechecked: map[int64]record{},
	}
	p.recheckErr = o.recheckEarlier(ctx, p)
	return p, nil
}

// piecesOf fails for an invalid message, and for nothing else.
func piecesOf(m confirm.Message) ([]ticket.Piece, error) {
	anyTime := time.Unix(1, 0)
	t, err := confirm.NewTicket(m, 0, anyTime)
	if err != nil {
		return nil, err
	}
	return openTicket(t).Pieces, nil
}

func (p *proposal) names() []recipient { return namesOf(p.Message.To, p.Message.Group, p.aliases) }

// recheckEarlier brings the entries up to date on which it depends whether the
// proposal is a repeat. It goes on after an entry's error, and returns the first.
func (o *Outbox) recheckEarlier(ctx context.Context, p *proposal) error {
	now := o.clock().Now()
	earlier, firstErr := read(ctx, o, func(t tables) ([]record, error) {
		alike, err := t.alike(ctx, p, o.horizon(now))
		if err != nil {
			return nil, err
		}
		shown, err := t.shown(ctx, p)
		alike = slices.DeleteFunc(alike, func(e record) bool {
			return e.id == p.ID || !o.mayGuardIfRechecked(e, now) || shown != nil && shown.seq == e.seq
		})
		if shown != nil {
			alike = append(alike, *shown)
		}
		return alike, err
	})
	for _, stored := range earlier {
		e, err := o.recheckStatus(ctx, stored)
		if errors.Is(err, errStale) {
			continue
		}
		p.rechecked[e.seq], firstErr = e, cmp.Or(firstErr, err)
		p.moreIsOut = p.moreIsOut || e.id == p.Repeats && partsOut(e.result) > partsOut(stored.result)
	}
	return firstErr
}

// newest returns the later of a stored record and the proposal's recheck of it.
func (p *proposal) newest(stored record) record {
	if e, ok := p.rechecked[stored.seq]; ok && e.revision >= stored.revision {
		return e
	}
	return stored
}

// partsOut counts the parts that went out. One can do so while the status of the
// whole stays as the person saw it.
func partsOut(r confirm.Result) (n int) {
	for _, part := range r.Parts {
		if isSuccess(part.Status) {
			n++
		}
	}
	return n
}

// alike returns the records that share a digest and a name of the recipient with
// the proposal, may have gone out, and began after since. The latest comes first.
func (t tables) alike(ctx context.Context, p *proposal, since time.Time) (records []record, err error) {
	for _, name := range p.names() {
		query, args := selectAlike(name.pieceKeys(p.digests), since)
		page, err := t.page(ctx, query, args...)
		if err != nil {
			return nil, err
		}
		for _, s := range page {
			if s.damage != nil {
				return nil, s.damage
			}
			if slices.ContainsFunc(s.names(), name.mayBe) {
				records = append(records, s.record)
			}
		}
	}
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(b.seq, a.seq) })
	return slices.CompactFunc(records, func(a, b record) bool { return a.seq == b.seq }), nil
}

// shown returns the record whose status the person has seen, or nil if there is
// none that may have gone out.
func (t tables) shown(ctx context.Context, p *proposal) (*record, error) {
	if p.Shown == "" {
		return nil, nil
	}
	switch e, err := t.byID(ctx, p.Repeats); {
	case errors.Is(err, errNoRecord), e.unsent():
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return &e, nil
	}
}
