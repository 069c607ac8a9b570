package confirm

import (
	"slices"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/ticket"
)

// A verdict is the judgement of a piece, a part or a whole message.
type verdict struct {
	status     Status
	reason     Reason
	row        *ticket.Row // that decided, if one did
	afterError bool
	receipts   receipts
}

func unconfirmed(why Reason) verdict { return verdict{status: Unconfirmed, reason: why} }

func (v verdict) succeeded() bool { return v.status.Outcome() == Succeeded }

// judge turns what a ticket knows into a Result. A message has the verdict of
// its worst part.
func judge(t *ticket.Contents) Result {
	r := Result{Status: Status(t.Unsent), Ticket: seal(t)}
	if t.Unsent != "" {
		return r
	}
	var verdicts []verdict
	files := 0
	for _, part := range t.Parts() {
		v := judgePart(t, part)
		if v.status == NotDelivered && t.Doubted {
			v = unconfirmed(HistoryUnreadable)
		}
		verdicts = append(verdicts, v)

		p := Part{Kind: TextPart, Status: v.status, Reason: v.reason}
		if t.Pieces[part[0][0]].Kind == ticket.File {
			p.Kind, p.Index = FilePart, files
			files++
		}
		if v.row != nil {
			p.ErrorCode = v.row.ErrorCode
		}
		p.Arrived = arrivedHalf(t, part, v)
		r.Parts = append(r.Parts, p)
	}
	if files == 0 && r.Parts[0].Arrived == "" {
		r.Parts = nil
	}

	v := worst(verdicts)
	if t.Stopped {
		v = unconfirmed(CheckStopped)
	}
	r.Status, r.Reason, r.AfterError = v.status, v.reason, v.afterError
	if v.row != nil {
		r.Service, r.GUID, r.ErrorCode = v.row.Service, v.row.GUID, v.row.ErrorCode
	}
	r.DeliveredAt, r.ReadAt = v.receipts.deliveredAt, v.receipts.readAt
	r.NoReceipt = v.status == Delivered && v.receipts.missing
	r.SMSMayReach = r.ErrorCode == chatdb.NotRegistered && r.Service == chatdb.IMessage && isNumber(t.To)
	r.TimedOut, r.HistoryErr = t.TimedOut, readErr(t)
	return r
}

func isNumber(to string) bool {
	h, _ := handle.Parse(to) // zero for a group
	return chatdb.IsNumber(h.Address())
}

// judgePart judges the text or one file. The first rule that applies holds:
//
//  1. A form that an earlier check decided stays the only one looked at.
//  2. Without a usable read there is nothing to judge.
//  3. Two forms that both have good rows are ambiguous; one such form decides.
//  4. Otherwise the worst form of which any row exists decides. So half of a
//     split text is unconfirmed, even beside a failed row with the whole.
func judgePart(t *ticket.Contents, part ticket.Part) verdict {
	forms := t.Decided(part)
	switch {
	case len(forms) > 0:
	case t.Stopped:
		return unconfirmed(CheckStopped)
	case t.Answer == "":
		return unconfirmed(HistoryUnreadable)
	case t.Answer == ticket.AmbiguousRecipient:
		return unconfirmed(AmbiguousRecipient)
	default:
		forms = part
	}

	var good, seen []verdict
	for _, form := range forms {
		var verdicts []verdict
		for _, piece := range form {
			verdicts = append(verdicts, judgePiece(t, piece))
		}
		if !slices.ContainsFunc(form, func(piece int) bool { return len(t.Candidates(piece)) == 0 }) {
			good = append(good, worst(verdicts))
		} else if slices.ContainsFunc(verdicts, func(v verdict) bool { return v.reason != NoMatchingRow }) {
			seen = append(seen, worst(verdicts))
		}
	}
	switch {
	case len(good) > 1:
		return unconfirmed(Ambiguous)
	case len(good) == 1:
		v := good[0]
		v.afterError = v.succeeded() && (v.afterError || sawError(t, slices.Concat(part...)))
		return v
	case len(seen) > 0:
		return worst(seen)
	default:
		return unconfirmed(NoMatchingRow)
	}
}

// judgePiece judges one piece by the rows that carry it.
func judgePiece(t *ticket.Contents, piece int) verdict {
	all, good := t.Carriers(piece), t.Candidates(piece)
	switch {
	case len(all) == 0:
		return unconfirmed(NoMatchingRow)
	case len(good) == 0:
		return verdict{status: NotDelivered, row: all[len(all)-1]}
	case len(good) > 1:
		return unconfirmed(Ambiguous)
	}
	row := good[0]
	switch (Row{Sent: row.Sent, Delivered: row.Delivered}).Status() {
	case Delivered:
		return verdict{status: Delivered, row: row, afterError: row.Downgraded, receipts: receiptsOf(row)}
	case Sent:
		return verdict{status: Sent, row: row, afterError: row.Downgraded, receipts: receipts{readAt: row.ReadAt}}
	default:
		return verdict{status: Unconfirmed, reason: NotYetSent, row: row}
	}
}

func sawError(t *ticket.Contents, pieces []int) bool {
	return slices.ContainsFunc(pieces, func(piece int) bool {
		return slices.ContainsFunc(t.Carriers(piece), func(r *ticket.Row) bool { return r.HadError })
	})
}

// arrivedHalf returns the half of a split text that went out although the text
// as a whole did not, if there is one.
func arrivedHalf(t *ticket.Contents, part ticket.Part, v verdict) Half {
	if v.status != NotDelivered && v.reason != NoMatchingRow && v.reason != NotYetSent {
		return ""
	}
	for _, piece := range slices.Concat(part[1:]...) {
		if judgePiece(t, piece).succeeded() {
			return Half(t.Pieces[piece].Kind)
		}
	}
	return ""
}

var worstFirst = []Status{Unconfirmed, NotDelivered, Sent, Delivered}

// worst returns the first of the worst verdicts. If all succeeded, it followed
// an error when any of them did.
func worst(verdicts []verdict) verdict {
	w := slices.MinFunc(verdicts, func(a, b verdict) int {
		return slices.Index(worstFirst, a.status) - slices.Index(worstFirst, b.status)
	})
	w.afterError = w.succeeded() && slices.ContainsFunc(verdicts, func(v verdict) bool { return v.afterError })
	w.receipts = allReceipts(verdicts)
	return w
}
