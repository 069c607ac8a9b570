package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"slices"

	"github.com/sendproof/sendproof/confirm/outbox"
)

// A report is what became of a send: its entry's JSON, and whom it was for.
type report struct {
	entry   outbox.Entry
	refused bool // the call that made this report sent nothing
	details
}

type details struct {
	Name  string `json:"name,omitempty"`
	To    string `json:"to,omitempty"`
	Group string `json:"group,omitempty"`
	Cause string `json:"cause,omitempty"` // why nothing was sent, and the remedy
	Note  string `json:"note,omitempty"`
}

func (m *messages) reportOf(ctx context.Context, e outbox.Entry) report {
	r := report{entry: e, details: details{Name: m.recipientOf(ctx, e).Name, To: e.To, Group: e.Group}}
	if e.Result.SafeToRetry() && e.Result.SendErr != nil {
		r.Cause = e.Result.SendErr.Error()
	}
	return r
}

func (r report) MarshalJSON() ([]byte, error) {
	entry, entryErr := json.Marshal(r.entry)
	own, err := json.Marshal(r.details)
	if err = cmp.Or(entryErr, err); err != nil || r.details == (details{}) {
		return entry, err
	}
	return slices.Concat(bytes.TrimSuffix(own, []byte("}")), []byte(","), bytes.TrimPrefix(entry, []byte("{"))), nil
}

func (r report) isError() bool { return r.refused }

func (r report) LogValue() slog.Value {
	return slog.GroupValue(slog.String("id", r.entry.ID),
		slog.String("status", string(r.entry.Result.Status)), slog.String("reason", string(r.entry.Result.Reason)))
}
