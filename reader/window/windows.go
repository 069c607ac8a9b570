package window

import (
	"context"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/displaytext"
)

const (
	maxWindows    = 50
	listedWindows = 10 // in an error
)

type openWindow struct {
	Info
	probe probe
	title displaytext.AppText
}

func newOpenWindow(ctx context.Context, n Node) (openWindow, error) {
	p, info, err := inspect(ctx, n)
	return openWindow{info, p, displaytext.Redact(info.Title)}, err
}

// windows lists the app's windows. Those of System Settings have been guarded.
func (r *read) windows(ctx context.Context) ([]openWindow, error) {
	var nodes []Node
	err := call(ctx, func(ctx context.Context) (err error) {
		nodes, err = r.Source.Windows(ctx, r.app.PID)
		return err
	})
	if err != nil {
		return nil, optional(err)
	}
	if r.id == settingsID {
		return guardSettings(ctx, nodes, r.Panes)
	}
	var windows []openWindow
	for _, n := range nodes[:min(len(nodes), maxWindows)] {
		if win, err := newOpenWindow(ctx, n); err == nil {
			windows = append(windows, win)
		} else if !isSkippable(err) {
			return nil, err
		}
	}
	return windows, nil
}

// choose returns the window that q asks for.
func choose(windows []openWindow, q Request) (openWindow, error) {
	if len(windows) == 0 {
		return openWindow{}, fail(ErrNoWindow)
	}
	var matches []openWindow
	switch {
	case q.WindowID != 0:
		matches = firstMatches(windows, func(w openWindow) bool { return w.WindowID == q.WindowID })
	case q.Title != "":
		// Comparing redacted titles keeps a caller from guessing at the rest.
		if want := foldCase(displaytext.Redact(q.Title).Shown); want != "" {
			matches = firstMatches(windows,
				func(w openWindow) bool { return foldCase(w.title.Shown) == want },
				func(w openWindow) bool { return strings.Contains(foldCase(w.title.Shown), want) })
		}
	default:
		return firstMatches(windows,
			func(w openWindow) bool { return w.Focused },
			func(w openWindow) bool { return w.Main },
			func(openWindow) bool { return true })[0], nil
	}
	switch len(matches) {
	case 0:
		return openWindow{}, failListing(ErrWindowNotFound, windows)
	case 1:
		return matches[0], nil
	}
	return openWindow{}, failListing(ErrWindowAmbiguous, matches)
}

// firstMatches returns the windows that pass the first test that any passes.
func firstMatches(windows []openWindow, tests ...func(openWindow) bool) []openWindow {
	for _, test := range tests {
		if matches := filter(windows, test); len(matches) > 0 {
			return matches
		}
	}
	return nil
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}

func failListing(code Code, windows []openWindow) error {
	var list []string
	for _, w := range windows[:min(len(windows), listedWindows)] {
		var f fields
		f.number("window_id", w.WindowID)
		f.text("window_title", w.title.Shown, w.title.LeftOut)
		f.flag("untitled", w.title == displaytext.AppText{})
		list = append(list, f.String())
	}
	return &failure{code: code, detail: strings.Join(list, "; ")}
}
