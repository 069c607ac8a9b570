package window_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

func TestAppsListsOnlyWhatCanBeRead(t *testing.T) {
	app := func(id, name string, pid int) window.App {
		return window.App{ID: id, Name: name, PID: notesPID + pid, Application: true}
	}
	d := &desktop{apps: []window.App{
		app("com.example.Web", "example.com/?t=1", 2), app(notesID, "Notes", 4), app(notesID, "Notes", 3),
		app("com.apple.Terminal", "Terminal", 5), app("com.example.diary", "Diary", 6), app("no id", "Odd", 7),
		{ID: "com.example.helper", Name: "Helper", PID: notesPID},
	}}
	r := window.Reader{Source: d, Floor: window.Floor{Excluded: func(name string) bool { return name == "Diary" }}}
	got, err := r.Apps(t.Context())
	same(t, "error", err, nil)
	same(t, "apps", got, []window.App{app(notesID, "Notes", 3), app(notesID, "Notes", 4), app("com.example.web", "example.com/", 2)})

	d.hook = on("Apps", failing(fs.ErrPermission))
	if _, err := r.Apps(t.Context()); !errors.Is(err, window.ErrNotGranted) {
		t.Errorf("without permission: got %v, want %v", err, window.ErrNotGranted)
	}
	if _, err := new(window.Reader).Apps(t.Context()); !errors.Is(err, window.ErrSourceFailed) {
		t.Errorf("without a Source: got %v, want %v", err, window.ErrSourceFailed)
	}
}

// An offBus is a desktop on which some apps run that it does not list.
type offBus struct {
	desktop
	unreachable []window.App
}

func (o *offBus) Unreachable(context.Context) ([]window.App, string, error) {
	return o.unreachable, "the remedy", nil
}

func TestAnAppThatRunsOutOfReach(t *testing.T) {
	helper := notes
	helper.Application = false
	for want, running := range map[string][]window.App{
		"error app_not_accessible": {notes},
		"error app_not_running":    {{ID: "com.example.other"}},
		"error refused_not_an_app": {helper},
	} {
		s, err := readNotes(t.Context(), &offBus{unreachable: running})
		same(t, "outcome", outcome(s, err), want)
		same(t, "has the remedy", strings.Contains(err.Error(), "the remedy"), errors.Is(err, window.ErrUnreachable))
	}
}
