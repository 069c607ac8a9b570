package window

import (
	"context"
	"log/slog"
)

// An assist is an app's assistive switch, for the length of one read. It lasts
// through retries, so that none mistakes an earlier one's write for the
// person's own setting.
type assist struct {
	source Switcher // nil if the Source is none
	log    *slog.Logger

	pid     int
	name    string
	wasOn   bool // before this read
	touched bool // this read has tried to turn it on: even a write that failed may have reached the app
	written bool // and the write succeeded
}

func (a *assist) turnOn(ctx context.Context, pid int) (err error) {
	if a.source == nil || a.written { // a second write would start the app's delay again
		return nil
	}
	a.pid = pid
	name, on, err := a.state(ctx)
	if err != nil || name == "" {
		return optional(err)
	}
	a.name, a.wasOn = name, on && !a.touched
	if !on {
		a.touched = true
		err = a.set(ctx, true)
		a.written = err == nil
	}
	return optional(err)
}

// restore turns the switch off if this read turned it on: left on, it makes
// some apps slow and breaks window managers. It works after ctx has ended.
func (a *assist) restore(ctx context.Context) {
	if !a.touched {
		return
	}
	ctx = context.WithoutCancel(ctx)
	if _, on, err := a.state(ctx); on || err != nil {
		_ = a.set(ctx, false) // logged, and no reason to lose the result
	}
}

func (a *assist) state(ctx context.Context) (name string, on bool, err error) {
	err = call(ctx, func(ctx context.Context) error {
		name, on, err = a.source.Switch(ctx, a.pid)
		return err
	})
	return name, on, err
}

func (a *assist) set(ctx context.Context, on bool) error {
	err := call(ctx, func(ctx context.Context) error { return a.source.SetSwitch(ctx, a.pid, on) })
	level := slog.LevelInfo
	if err != nil {
		level = slog.LevelWarn
	}
	a.log.Log(ctx, level, "assistive switch set", "switch", a.name, "on", on, "ok", err == nil)
	return err
}
