package main

import (
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
)

// A report is what became of a send. Its keys are those of a Result's own JSON,
// spelled out so that they can have a schema.
type report struct {
	OK             bool           `json:"ok" jsonschema:"false if the message is known not to have arrived whole; true is no proof that it did"`
	ID             string         `json:"id,omitempty" jsonschema:"for send_status and wait_for_reply"`
	Status         confirm.Status `json:"status"`
	Summary        string         `json:"summary" jsonschema:"what happened, and what to do next"`
	SafeToRetry    bool           `json:"safe_to_retry" jsonschema:"true only if nothing can have gone out"`
	OutcomeUnknown bool           `json:"outcome_unknown,omitempty" jsonschema:"the message may have gone out"`
	Reason         confirm.Reason `json:"unconfirmed_reason,omitempty"`
	Service        string         `json:"service,omitempty"`
	GUID           string         `json:"guid,omitempty"`
	ErrorCode      int            `json:"error_code,omitempty" jsonschema:"as Messages recorded it"`
	DeliveredAt    time.Time      `json:"delivered_at,omitzero"`
	ReadAt         time.Time      `json:"read_at,omitzero" jsonschema:"when the recipient read it; many people send no read receipts"`
	NoReceipt      bool           `json:"no_receipt,omitempty" jsonschema:"marked delivered, without a receipt from the recipient's device"`
	SMSMayReach    bool           `json:"sms_may_reach,omitempty" jsonschema:"the number has no iMessage"`
	AfterError     bool           `json:"succeeded_after_error,omitempty"`
	TimedOut       bool           `json:"send_timed_out,omitempty"`
	Parts          []confirm.Part `json:"parts,omitempty" jsonschema:"the text and each file"`
	Cause          string         `json:"cause,omitempty" jsonschema:"why nothing was sent, and the remedy"`

	refused bool // the call that made this report sent nothing
}

func reportOf(e outbox.Entry) report {
	r := e.Result
	return report{
		OK: r.Status.Outcome() != confirm.Failed, ID: e.ID, Status: r.Status, Summary: r.Summary(),
		SafeToRetry: r.SafeToRetry(), OutcomeUnknown: r.Status.Outcome() == confirm.OutcomeUnknown, Reason: r.Reason,
		Service: r.Service, GUID: r.GUID, ErrorCode: r.ErrorCode,
		DeliveredAt: r.DeliveredAt, ReadAt: r.ReadAt, NoReceipt: r.NoReceipt, SMSMayReach: r.SMSMayReach,
		AfterError: r.AfterError, TimedOut: r.TimedOut, Parts: r.Parts,
	}
}

func (r report) isError() bool { return r.refused }

func (r report) LogValue() slog.Value {
	return slog.GroupValue(slog.String("id", r.ID), slog.String("status", string(r.Status)), slog.String("reason", string(r.Reason)))
}
