package confirm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// resultJSON is a Result as an agent sees it.
type resultJSON struct {
	OK             bool      `json:"ok"`
	Status         Status    `json:"status"`
	Checking       bool      `json:"checking,omitempty"`
	Summary        string    `json:"summary"`
	SafeToRetry    bool      `json:"safe_to_retry"`
	Failure        Status    `json:"reason,omitempty"`
	OutcomeUnknown bool      `json:"outcome_unknown,omitempty"`
	Reason         Reason    `json:"unconfirmed_reason,omitempty"`
	Service        string    `json:"service,omitempty"`
	GUID           string    `json:"guid,omitempty"`
	ErrorCode      int       `json:"error_code,omitempty"`
	DeliveredAt    time.Time `json:"delivered_at,omitzero"`
	ReadAt         time.Time `json:"read_at,omitzero"`
	NoReceipt      bool      `json:"no_receipt,omitempty"`
	SMSMayReach    bool      `json:"sms_may_reach,omitempty"`
	AfterError     bool      `json:"succeeded_after_error,omitempty"`
	TimedOut       bool      `json:"send_timed_out,omitempty"`
	Denied         bool      `json:"history_denied,omitempty"`
	Parts          []Part    `json:"parts,omitempty"`
	Checks         int       `json:"checks"`
	WaitedMS       int64     `json:"waited_ms"`
}

// MarshalJSON writes the result for an agent. An unconfirmed result has "ok"
// true and "outcome_unknown" true, because agents retry what is not ok.
func (r Result) MarshalJSON() ([]byte, error) {
	j := resultJSON{
		OK:             r.Status == Unconfirmed || r.Status.Outcome() == Succeeded,
		Status:         r.Status,
		Checking:       r.Checking,
		Summary:        r.Summary(),
		SafeToRetry:    r.SafeToRetry(),
		OutcomeUnknown: r.Status.Outcome() == OutcomeUnknown,
		Reason:         r.Reason,
		Service:        r.Service,
		GUID:           r.GUID,
		ErrorCode:      r.ErrorCode,
		DeliveredAt:    r.DeliveredAt,
		ReadAt:         r.ReadAt,
		NoReceipt:      r.NoReceipt,
		SMSMayReach:    r.SMSMayReach,
		AfterError:     r.AfterError,
		TimedOut:       r.TimedOut,
		Denied:         errors.Is(r.HistoryErr, fs.ErrPermission),
		Parts:          r.Parts,
		Checks:         r.Checks,
		WaitedMS:       r.Waited.Milliseconds(),
	}
	if !j.OK {
		j.Failure = r.Status
	}
	return json.Marshal(j)
}

// UnmarshalJSON reads what MarshalJSON wrote, and gives a Result with the same
// summary. It has no Ticket and no SendErr. It has a HistoryErr only if access
// to the history was denied.
func (r *Result) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var j resultJSON
	if err := json.Unmarshal(data, &j); err != nil {
		return fmt.Errorf("confirm: this is not the JSON of a Result: %w", err)
	}
	*r = Result{
		Status:      j.Status,
		Reason:      j.Reason,
		Service:     j.Service,
		GUID:        j.GUID,
		ErrorCode:   j.ErrorCode,
		DeliveredAt: j.DeliveredAt,
		ReadAt:      j.ReadAt,
		Parts:       j.Parts,
		NoReceipt:   j.NoReceipt,
		SMSMayReach: j.SMSMayReach,
		AfterError:  j.AfterError,
		TimedOut:    j.TimedOut,
		Checking:    j.Checking,
		Checks:      j.Checks,
		Waited:      time.Duration(j.WaitedMS) * time.Millisecond,
	}
	if j.Denied {
		r.HistoryErr = errDenied
	}
	return nil
}
