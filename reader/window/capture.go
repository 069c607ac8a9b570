package window

import (
	"context"
	"errors"
	"slices"
)

// Capture takes a screenshot without the windows of the host, of the floor's
// apps and of those that the person has excluded. It works out which apps
// those are; shoot takes the picture without them, and returns
// [errors.ErrUnsupported] if it is given apps to leave out and cannot filter.
// It is then called again with none, provided that none of them is on screen.
//
// Capture goes by app alone: secure fields, URLs and System Settings are in the
// picture as the person sees them.
//
// Capture returns [ErrCaptureRefused] if such an app is on screen and was not
// filtered, even if it only appeared meanwhile, or if the apps cannot be
// listed. Any other error of shoot is returned as it is.
func (r *Reader) Capture(ctx context.Context, shoot func(ctx context.Context, without []App) ([]byte, error)) ([]byte, error) {
	switch {
	case r.Source == nil:
		return nil, unlisted(errNoSource)
	case shoot == nil:
		return nil, errors.New("window: Capture has nothing to take the picture with: pass a shoot function")
	}
	without, err := r.privateApps(ctx)
	if err != nil {
		return nil, err
	}
	picture, err := shoot(ctx, slices.Clone(without))
	if len(without) > 0 && errors.Is(err, errors.ErrUnsupported) {
		if anyExposed(without, nil) {
			return nil, fail(ErrCaptureRefused)
		}
		without = nil
		picture, err = shoot(ctx, nil)
	}
	if err != nil {
		return nil, err
	}
	now, err := r.privateApps(ctx)
	if err != nil {
		return nil, err
	}
	if anyExposed(now, without) {
		return nil, fail(ErrCaptureRefused)
	}
	return picture, nil
}

func (r *Reader) privateApps(ctx context.Context) ([]App, error) {
	apps, err := listApps(ctx, r.Source)
	if err != nil {
		return nil, unlisted(explain(err))
	}
	var private []App
	for _, app := range apps {
		if r.Floor.refuseProcess(app) != nil || r.Floor.excludes(app) {
			private = append(private, app)
		}
	}
	return private, nil
}

func unlisted(why error) error {
	return &failure{ErrCaptureRefused, "the apps could not be listed: " + why.Error(), why}
}

// anyExposed reports a private app that is on screen and was not filtered out.
func anyExposed(private, filtered []App) bool {
	return slices.ContainsFunc(private, func(app App) bool {
		return app.OnScreen && !slices.ContainsFunc(filtered, func(f App) bool { return f.PID == app.PID })
	})
}
