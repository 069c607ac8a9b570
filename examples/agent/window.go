package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime"
	"time"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/examples/agent/internal/atspi"
	"github.com/sendproof/sendproof/reader/window"
)

const (
	snapshotName = "ui_snapshot"

	// budget is the most bytes of a window's lines that one reply holds.
	budget = 8192
)

// connectDesktop returns nil if there are no windows to read. On macOS a host
// has to supply its own source.
func (s *server) connectDesktop(ctx context.Context) window.Source {
	bus := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	if runtime.GOOS != "linux" || bus == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	source, err := atspi.Connect(ctx, bus)
	if err != nil {
		s.log.Warn("windows cannot be read", "error", err)
		return nil
	}
	s.onClose(source.Close)
	return source
}

// windows is what the tools for windows share.
type windows struct {
	reader window.Reader
	kept   outputs
}

func (s *server) offerWindows(source window.Source, refused []string) error {
	floor := atspi.Floor()
	floor.Refused = append(floor.Refused, refused...)
	w := &windows{reader: window.Reader{Source: source, Floor: floor, Logger: s.log}}
	return errors.Join(w.snapshotTool().offer(s), w.kept.searchTool().offer(s))
}

type snapshotArgs struct {
	AppID    string `json:"bundle_id" jsonschema:"linux. and the name of the app's executable, such as linux.gnome-calculator"`
	PID      int    `json:"pid,omitempty" jsonschema:"chooses among several running copies"`
	WindowID int    `json:"window_id,omitempty" jsonschema:"wins over window_title; with neither, the focused window is read"`
	Title    string `json:"window_title,omitempty" jsonschema:"the whole title or a part"`
	Limit    int    `json:"limit,omitempty" jsonschema:"the most elements to read: at most 400, which is the default"`
}

type snapshot struct {
	OutputID string `json:"output_id" jsonschema:"for search_tool_output"`
	Window   string `json:"window" jsonschema:"a header line, then one line for each element"`
}

func (s snapshot) text() string         { return s.Window + "\noutput_id=" + s.OutputID }
func (s snapshot) LogValue() slog.Value { return slog.GroupValue(slog.Int("bytes", len(s.Window))) }

func (w *windows) snapshotTool() tool[snapshotArgs, snapshot] {
	return tool[snapshotArgs, snapshot]{
		name: snapshotName, title: "Read a window",
		description: "Read a window of a running Linux app as text. The person is asked first, for each app. " +
			"Here an app's id is linux. and the name of its executable in lower case, " +
			"with - for anything but a letter or digit.\n\n" + window.Guidance,
		describe: w.describe, run: w.read,
	}
}

func (w *windows) describe(_ context.Context, a snapshotArgs) (approval.Action, error) {
	return approval.ReadWindow(w.reader.Floor, a.AppID, a.Title, a.WindowID)
}

func (w *windows) read(ctx context.Context, _ approval.Call, a snapshotArgs) (snapshot, error) {
	s, err := w.reader.Read(ctx, window.Request{AppID: a.AppID, PID: a.PID, WindowID: a.WindowID, Title: a.Title, Limit: a.Limit})
	if err != nil {
		return snapshot{}, err
	}
	return snapshot{OutputID: w.kept.add(s), Window: s.Cut(budget, searchName)}, nil
}
