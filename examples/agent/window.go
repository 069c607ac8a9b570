package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/reader/window"
	"github.com/sendproof/sendproof/reader/window/atspi"
)

const (
	snapshotName = "ui_snapshot"

	// budget is the most bytes of a window's lines that one reply holds.
	budget = 8192
)

// A desktop is a system whose windows can be read.
type desktop struct {
	source window.Source
	floor  window.Floor
	ids    string // tells a model what an app's id looks like here
}

// windows is what the tools for windows share.
type windows struct {
	reader window.Reader
	ids    string
	kept   outputs
}

func (s *server) offerWindows(d *desktop, refused []string) error {
	floor := d.floor
	floor.Refused = append(floor.Refused, refused...)
	w := &windows{reader: window.Reader{Source: d.source, Floor: floor, Logger: s.log}, ids: d.ids}
	return errors.Join(w.snapshotTool().offer(s), w.kept.searchTool().offer(s), w.appsTool().offer(s))
}

type snapshotArgs struct {
	AppID    string `json:"bundle_id" jsonschema:"the app's id, as list_apps gives it"`
	PID      int    `json:"pid,omitempty" jsonschema:"chooses among several running copies"`
	WindowID int    `json:"window_id,omitempty" jsonschema:"wins over window_title; with neither, the focused window is read"`
	Title    string `json:"window_title,omitempty" jsonschema:"the whole title or a part"`
	Limit    int    `json:"limit,omitempty" jsonschema:"the most elements to read: at most 400, which is the default"`
}

type snapshot struct {
	OutputID string `json:"output_id"`
	Window   string `json:"window"` // a header line, then one line for each element
}

func (s snapshot) text() string         { return s.Window + "\noutput_id=" + s.OutputID }
func (s snapshot) LogValue() slog.Value { return slog.GroupValue(slog.Int("bytes", len(s.Window))) }

func (w *windows) snapshotTool() tool[snapshotArgs, snapshot] {
	return tool[snapshotArgs, snapshot]{
		name: snapshotName, title: "Read a window",
		description: "Read a window of a running app as text. The person is asked first, for each app. " +
			w.ids + " If you do not know the id, call " + listAppsName + ".\n\n" + window.Guidance,
		describe: w.describe, run: w.read,
	}
}

func (w *windows) describe(_ context.Context, a snapshotArgs) (approval.Action, error) {
	action, err := approval.ReadWindow(w.reader.Floor, a.AppID, a.Title, a.WindowID)
	if err == nil && atspi.IsShared(action.Resource) { // the Reader would refuse it, so nobody is asked
		err = refuse(code(window.ErrRefusedNotAnApp),
			"This id stands for every program that it runs, terminals too, and is never read. Ask the person for what you need.")
	}
	return action, err
}

func (w *windows) read(ctx context.Context, _ approval.Call, a snapshotArgs) (snapshot, error) {
	s, err := w.reader.Read(ctx, window.Request{AppID: a.AppID, PID: a.PID, WindowID: a.WindowID, Title: a.Title, Limit: a.Limit})
	if errors.Is(err, window.ErrNotRunning) {
		return snapshot{}, fmt.Errorf("%w; %s gives the ids of those that are running", err, listAppsName)
	} else if err != nil {
		return snapshot{}, err
	}
	return snapshot{OutputID: w.kept.add(s), Window: s.Cut(budget, searchName)}, nil
}
