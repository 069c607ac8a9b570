package window

import (
	"context"
	"errors"
	"io/fs"
	"slices"
)

const settingsID = "com.apple.systempreferences"

// guardSettings returns the windows of System Settings, if every one of them
// shows an ordinary pane. Whatever it cannot find out counts against the read.
func guardSettings(ctx context.Context, nodes []Node, panes Panes) ([]openWindow, error) {
	if len(nodes) > maxWindows {
		return nil, fail(ErrRefusedUnknownPane)
	}
	names := panes.names()
	var windows []openWindow
	var unknown error
	for _, n := range nodes {
		var row []string
		win, err := newOpenWindow(ctx, n)
		title := paneKey(win.Title)
		if err == nil && win.WindowID != 0 && !names.sensitive[title] {
			row, err = selectedNames(ctx, win.probe)
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, context.Canceled) {
			return nil, err
		}
		switch code := names.judge(title, row); code {
		case ErrRefusedPane:
			return nil, fail(code)
		case ErrRefusedUnknownPane:
			unknown = fail(code) // a later window may give the plainer refusal
		}
		windows = append(windows, win)
	}
	return windows, unknown
}

// guardAgain checks that the person did not move to another pane during the
// walk. The window that was walked must still be there to show it.
func (r *read) guardAgain(ctx context.Context, walked openWindow) error {
	windows, err := r.windows(ctx)
	same := func(w openWindow) bool { return w.WindowID == walked.WindowID }
	switch {
	case errors.Is(err, ErrRefusedPane), errors.Is(err, fs.ErrPermission):
		return err
	case err != nil, !slices.ContainsFunc(windows, same):
		return fail(ErrRefusedUnknownPane)
	}
	return nil
}
