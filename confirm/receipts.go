package confirm

import (
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/ticket"
)

// receipts is what the recipient's device has reported about some rows.
type receipts struct {
	deliveredAt, readAt time.Time
	missing             bool // a row is marked delivered, and is known to have no receipt
}

func receiptsOf(r *ticket.Row) receipts {
	return receipts{r.DeliveredAt, r.ReadAt, r.NoReceipt}
}

// allReceipts returns the receipts of several verdicts taken together. A time
// is the latest, and is zero unless each verdict has one.
func allReceipts(verdicts []verdict) (all receipts) {
	var delivered, read []time.Time
	for _, v := range verdicts {
		delivered, read = append(delivered, v.receipts.deliveredAt), append(read, v.receipts.readAt)
		all.missing = all.missing || v.receipts.missing
	}
	all.deliveredAt, all.readAt = latestOfAll(delivered), latestOfAll(read)
	return all
}

func latestOfAll(times []time.Time) time.Time {
	if slices.ContainsFunc(times, time.Time.IsZero) {
		return time.Time{}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
