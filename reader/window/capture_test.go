package window_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

func TestCapture(t *testing.T) {
	floor := window.Floor{
		Own: []string{"com.example.host*"}, Refused: []string{"org.bank.app"},
		Excluded: func(name string) bool { return name == "Diary" },
	}
	var (
		visible  = window.App{ID: notesID, Name: "Notes", PID: notesPID, OnScreen: true}
		hidden   = window.App{ID: "com.apple.Terminal", Name: "Terminal", PID: notesPID + 1}
		terminal = window.App{ID: hidden.ID, Name: hidden.Name, PID: hidden.PID, OnScreen: true, Frontmost: true}
		host     = window.App{Name: "Host", PID: os.Getpid(), OnScreen: true}
		beta     = window.App{ID: "com.example.host_beta", Name: "Beta", PID: notesPID + 2}
		bank     = window.App{ID: "org.bank.app", Name: "Bank", PID: notesPID + 3}
		diary    = window.App{ID: "com.example.diary", Name: "Diary", PID: notesPID + 4, OnScreen: true}
	)
	type apps = []window.App
	for _, tc := range []struct {
		name          string
		before, after apps // after: nil if nothing changes
		listing       hook
		filters       bool
		fails         error
		shots         []apps
		want          error
	}{
		{name: "the filter gets every private app", before: apps{visible, terminal, host, beta, bank, diary}, filters: true, shots: []apps{{terminal, host, beta, bank, diary}}},
		{name: "a filtered app comes on screen", before: apps{hidden}, after: apps{terminal}, filters: true, shots: []apps{{hidden}}},
		{name: "an app starts that the filter did not know", before: apps{hidden}, after: apps{hidden, diary}, filters: true, shots: []apps{{hidden}}, want: window.ErrCaptureRefused},
		{name: "nothing to leave out", before: apps{visible}, shots: []apps{nil}},
		{name: "no filter and nothing private on screen", before: apps{visible, hidden}, shots: []apps{{hidden}, nil}},
		{name: "no filter and a private window", before: apps{hidden, diary}, shots: []apps{{hidden, diary}}, want: window.ErrCaptureRefused},
		{name: "a private window appears in the fallback", before: apps{hidden}, after: apps{terminal}, shots: []apps{{hidden}, nil}, want: window.ErrCaptureRefused},
		{name: "a private app starts in a plain capture", after: apps{terminal}, shots: []apps{nil}, want: window.ErrCaptureRefused},
		{name: "the apps cannot be listed", listing: on("Apps", hang), want: window.ErrCaptureRefused},
		{name: "the apps cannot be listed afterwards", listing: on("Apps", inTurn(nil, failing(errBoom))), shots: []apps{nil}, want: window.ErrCaptureRefused},
		{name: "a failed filter is not tried without", before: apps{hidden}, fails: errBoom, shots: []apps{{hidden}}, want: errBoom},
		{name: "capture is unsupported altogether", fails: errors.ErrUnsupported, shots: []apps{nil}, want: errors.ErrUnsupported},
	} {
		bubble(t, tc.name, func(t *testing.T) {
			d := &desktop{apps: tc.before, hook: tc.listing}
			var shots []apps
			r := window.Reader{Source: d, Floor: floor}
			picture, err := r.Capture(t.Context(), func(_ context.Context, without apps) ([]byte, error) {
				shots = append(shots, without)
				if tc.after != nil {
					d.apps = tc.after
				}
				if tc.fails == nil && len(without) > 0 && !tc.filters {
					return nil, errors.ErrUnsupported
				}
				return []byte("picture"), tc.fails
			})
			if !errors.Is(err, tc.want) || (string(picture) == "picture") != (tc.want == nil) {
				t.Errorf("got %q, %v; want the error %v, and a picture only without one", picture, err, tc.want)
			}
			same(t, "shots", shots, tc.shots)
		})
	}
}

func TestCaptureNeedsASourceAndACamera(t *testing.T) {
	shoot := func(context.Context, []window.App) ([]byte, error) { return nil, nil }
	if _, err := new(window.Reader).Capture(t.Context(), shoot); !errors.Is(err, window.ErrCaptureRefused) {
		t.Errorf("with no Source: got %v, want %v", err, window.ErrCaptureRefused)
	}
	if _, err := (&window.Reader{Source: showing()}).Capture(t.Context(), nil); err == nil {
		t.Error("with no function: got no error")
	}
}

func TestCaptureSaysWhyTheAppsCouldNotBeListed(t *testing.T) {
	r := window.Reader{Source: showing().hooked(on("Apps", failing(fs.ErrPermission)))}
	_, err := r.Capture(t.Context(), func(context.Context, []window.App) ([]byte, error) { return nil, nil })
	same(t, "outcome", outcome(nil, err), "error capture_refused")
	if !errors.Is(err, window.ErrNotGranted) || !strings.Contains(err.Error(), "allow this program") {
		t.Errorf("got %v, want the cause and its remedy", err)
	}
}
