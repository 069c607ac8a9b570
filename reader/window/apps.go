package window

import (
	"cmp"
	"context"
	"slices"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// Apps lists the running apps that [Reader.Read] would accept, sorted by id and
// then by pid. It leaves out every app that the [Floor] refuses, and asks the
// apps nothing. Each ID is lowercased, and each Name is redacted: a name that
// is too long to show is empty. An error wraps a [Code].
func (r *Reader) Apps(ctx context.Context) ([]App, error) {
	if r.Source == nil {
		return nil, errNoSource
	}
	all, err := listApps(ctx, r.Source)
	if err != nil {
		return nil, explain(err)
	}
	var readable []App
	for _, app := range all {
		if id, err := parseID(app.ID); err == nil && r.Floor.refuse(app) == nil {
			app.ID, app.Name = id, displaytext.Redact(app.Name).Shown
			readable = append(readable, app)
		}
	}
	slices.SortFunc(readable, func(a, b App) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.PID, b.PID)) })
	return readable, nil
}

func listApps(ctx context.Context, s Source) (apps []App, err error) {
	err = call(ctx, func(ctx context.Context) error {
		apps, err = s.Apps(ctx)
		return err
	})
	return apps, err
}
