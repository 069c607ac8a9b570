package confirm

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/sendproof/sendproof/internal/ticket"
)

// track records the outcome of one read in the ticket. It reports whether the
// read worked and showed every row that the ticket knows.
func track(t *ticket.Contents, read []Row, err error) (complete bool) {
	switch {
	case errors.Is(err, ErrAmbiguousRecipient):
		t.Answer = ticket.AmbiguousRecipient
		noteErr(t, err)
		return false
	case err != nil:
		noteErr(t, err)
		return false
	}
	t.Answer, t.Doubted = ticket.GotRows, false
	noteErr(t, nil)

	// Known rows go first: an error on one reopens its pieces to the others.
	complete = true
	for i := range t.Rows {
		if j := find(read, t.Rows[i]); j >= 0 {
			update(&t.Rows[i], read[j])
		} else {
			complete = false
		}
	}
	undecided := t.Undecided()
	for _, r := range read {
		i := slices.IndexFunc(t.Rows, func(k ticket.Row) bool { return k.ID == r.ID && k.GUID == r.GUID })
		if i >= 0 {
			// An attachment can be linked to its row later than the row appears.
			t.Rows[i].Pieces = gained(t, t.Rows[i].Pieces, r.Pieces, undecided)
		} else if pieces := gained(t, nil, r.Pieces, undecided); len(pieces) > 0 && t.Admits(r.ID, r.Date) {
			row := ticket.Row{GUID: r.GUID, Date: r.Date.UTC(), Pieces: pieces}
			update(&row, r)
			t.Rows = append(t.Rows, row)
		}
	}
	return complete
}

func noteErr(t *ticket.Contents, err error) {
	t.Err, t.Denied = err, errors.Is(err, fs.ErrPermission)
}

// find returns the index of a known row in a read, or -1. A restored history
// renumbers its rows, so the GUID outranks the id.
func find(read []Row, known ticket.Row) int {
	i := slices.IndexFunc(read, func(r Row) bool { return r.GUID == known.GUID && r.ID == known.ID })
	if i < 0 && known.GUID != "" {
		i = slices.IndexFunc(read, func(r Row) bool { return r.GUID == known.GUID })
	}
	return i
}

func update(known *ticket.Row, r Row) {
	known.ID, known.Service, known.ErrorCode = r.ID, r.Service, r.ErrorCode
	known.Sent, known.Delivered, known.Downgraded = r.Sent, r.Delivered, r.Downgraded
	// A receipt cannot be taken back, though a restored row may have lost it.
	known.DeliveredAt = cmp.Or(r.DeliveredAt.UTC(), known.DeliveredAt)
	known.ReadAt = cmp.Or(r.ReadAt.UTC(), known.ReadAt)
	known.NoReceipt = r.NoReceipt && known.DeliveredAt.IsZero() && known.ReadAt.IsZero()
	if r.ErrorCode != 0 {
		known.HadError, known.Decides = true, nil
	}
}

// gained returns the pieces that a row has, plus the undecided ones that it
// now shows. A row keeps the text it first had, so that editing the words into
// the link cannot make one row pass for both.
func gained(t *ticket.Contents, has, shows, undecided []int) []int {
	isText := func(piece int) bool { return t.Pieces[piece].Kind != ticket.File }
	hasText := slices.ContainsFunc(has, isText)
	has = slices.Clip(has)
	for _, piece := range shows {
		if slices.Contains(undecided, piece) && !slices.Contains(has, piece) && !(hasText && isText(piece)) {
			has = append(has, piece)
		}
	}
	return has
}
