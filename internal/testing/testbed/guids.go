package testbed

import (
	"context"

	"github.com/sendproof/sendproof/confirm"
)

// WithoutGUIDs is a host's own History that leaves the GUIDs of its rows empty.
type WithoutGUIDs struct{ confirm.History }

func (h WithoutGUIDs) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	rows, err := h.History.Outgoing(ctx, q)
	for i := range rows {
		rows[i].GUID = ""
	}
	return rows, err
}
