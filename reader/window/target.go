package window

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// find returns the one running copy of the app, if the floor allows it.
func (r *read) find(ctx context.Context) (app App, err error) {
	apps, err := listApps(ctx, r.Source)
	if err == nil {
		app, err = oneCopy(apps, r.id, r.request.PID)
	}
	if errors.Is(err, ErrNotRunning) {
		err = cmp.Or(r.unreachable(ctx), err)
	}
	if err != nil {
		// A refused app gets the same answer whether or not it is running.
		return App{}, cmp.Or(r.Floor.refuseID(r.id), err)
	}
	return app, r.Floor.refuse(app)
}

// unreachable returns an error if the app runs although the Source does not list it.
func (r *read) unreachable(ctx context.Context) error {
	source, ok := r.Source.(Diagnoser)
	if !ok {
		return nil
	}
	return call(ctx, func(ctx context.Context) error {
		apps, remedy, err := source.Unreachable(ctx)
		i := slices.IndexFunc(apps, func(a App) bool { return normalID(a.ID) == r.id })
		if err != nil || i < 0 {
			return optional(err)
		}
		return cmp.Or[error](r.Floor.refuse(apps[i]), &failure{code: ErrUnreachable, detail: remedy})
	})
}

func oneCopy(apps []App, id string, pid int) (App, error) {
	copies := filter(apps, func(a App) bool { return normalID(a.ID) == id })
	hasPID := func(a App) bool { return pid != 0 && a.PID == pid }
	switch i := slices.IndexFunc(copies, hasPID); {
	case i >= 0:
		return copies[i], nil
	case len(copies) == 0 && !slices.ContainsFunc(apps, hasPID):
		return App{}, fail(ErrNotRunning)
	case pid != 0:
		return App{}, fail(ErrTargetMismatch)
	case len(copies) == 1:
		return copies[0], nil
	}
	var pids []string
	for _, a := range copies {
		pids = append(pids, strconv.Itoa(a.PID))
	}
	return App{}, &failure{code: ErrAmbiguousApp, detail: "pids " + strings.Join(pids, ", ")}
}

// verify checks that the process is still the app, since a pid can be reused,
// and that the floor still allows it.
func (r *read) verify(ctx context.Context) error {
	apps, err := listApps(ctx, r.Source)
	if err != nil {
		return err
	}
	app, err := oneCopy(apps, r.id, r.app.PID)
	if err != nil {
		return fail(ErrTargetMismatch)
	}
	return r.Floor.refuse(app)
}
