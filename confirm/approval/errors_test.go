package approval_test

import (
	"testing"

	"github.com/sendproof/sendproof/confirm/approval"
)

func TestErrorText(t *testing.T) {
	for want, err := range map[string]error{
		"not_pending": approval.ErrNotPending,
		"approval: store_busy: another Broker has this file open; close it, or use another file": &approval.Error{Code: approval.ErrStoreBusy},
		"approval: approval_denied: cancelled (cleared): nothing was run; call again only if the person wants it": &approval.Error{
			Code: approval.ErrApprovalDenied, Decision: approval.Cancelled, Reason: "cleared",
		},
	} {
		if got := err.Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
