package window_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

func TestFindingTheApp(t *testing.T) {
	second := window.App{ID: "COM.example.Notes", Name: "Second", PID: notesPID + 1, Application: true}
	other := window.App{ID: "com.example.other", Name: "Other", PID: notesPID + 2, Application: true}
	for _, tc := range []struct {
		name    string
		apps    []window.App
		request window.Request
		want    string
		holds   string // in the snapshot or the error
	}{
		{"one copy", []window.App{other, notes}, window.Request{AppID: " Com.Example.Notes"}, "none", `bundle_id=com.example.notes window_id=7 app="Notes"`},
		{"an invalid id", []window.App{notes}, window.Request{AppID: "Notes"}, "error invalid_bundle_id", "com.apple.notes"},
		{"no copy", []window.App{other, {}}, window.Request{AppID: notesID}, "error app_not_running", "open the app"},
		{"no copy and no such pid", []window.App{other}, window.Request{AppID: notesID, PID: notesPID}, "error app_not_running", ""},
		{"a refused app that is not running", nil, window.Request{AppID: "com.apple.terminal"}, "error refused_app", ""},
		{"two copies", []window.App{notes, other, second}, window.Request{AppID: notesID}, "error ambiguous_app", fmt.Sprintf("(pids %d, %d)", notes.PID, second.PID)},
		{"a pid chooses a copy", []window.App{notes, second}, window.Request{AppID: notesID, PID: second.PID}, "none", `app="Second"`},
		{"another app's pid", []window.App{notes, other}, window.Request{AppID: notesID, PID: other.PID}, "error target_mismatch", ""},
		{"another app's pid and no copy", []window.App{other}, window.Request{AppID: notesID, PID: other.PID}, "error target_mismatch", ""},
		{"nobody's pid", []window.App{notes}, window.Request{AppID: notesID, PID: other.PID}, "error target_mismatch", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := window.Reader{Source: &desktop{apps: tc.apps, windows: []*node{win("Draft")}}}
			s, err := r.Read(t.Context(), tc.request)
			same(t, "outcome", outcome(s, err), tc.want)
			if got := fmt.Sprint(s, err); !strings.Contains(got, tc.holds) {
				t.Errorf("got %s, want it to hold %s", got, tc.holds)
			}
		})
	}
}

func TestAProcessThatChanges(t *testing.T) {
	for _, tc := range []struct {
		name   string
		change func(*desktop)
		want   string
	}{
		{"to another app", func(d *desktop) { d.apps[0].ID = "com.example.other" }, "error target_mismatch"},
		{"by ending", func(d *desktop) { d.apps = nil }, "error target_mismatch"},
		{"by taking a password", func(d *desktop) { d.apps[0].Frontmost, d.apps[0].SecureInput = true, true }, "error refused_secure_input"},
	} {
		t.Run(tc.name+" just before the read", func(t *testing.T) {
			var calls []string
			d := showing(win("Draft").hooked(record(&calls)))
			d.hook = on("Apps", inTurn(nil, doing(func() { tc.change(d) })))
			same(t, "outcome", outcome(readNotes(t.Context(), d)), tc.want)
			same(t, "calls", calls, nil)
		})
		for name, title := range map[string]string{" during the read": "", " while its titles are listed": "no such title"} {
			t.Run(tc.name+name, func(t *testing.T) {
				d := showing(win("Draft", text("v")))
				d.hook = on("Windows", doing(func() { tc.change(d) }))
				r := window.Reader{Source: d}
				same(t, "outcome", outcome(r.Read(t.Context(), window.Request{AppID: notesID, Title: title})), tc.want)
			})
		}
	}
}

func TestErrorsOfTheSource(t *testing.T) {
	places := map[string]func(error) window.Source{
		"listing apps":       func(err error) window.Source { return showing().hooked(on("Apps", failing(err))) },
		"listing windows":    func(err error) window.Source { return showing().hooked(on("Windows", failing(err))) },
		"reading the switch": func(err error) window.Source { return withSwitch(showing().hooked(on("Switch", failing(err)))) },
		"setting the switch": func(err error) window.Source { return withSwitch(showing().hooked(on("SetSwitch", failing(err)))) },
		"a window's title":   func(err error) window.Source { return showing(win("Draft").hooked(on("Info", failing(err)))) },
		"the last check of the app": func(err error) window.Source {
			return showing(win("Draft")).hooked(on("Apps", inTurn(nil, nil, failing(err))))
		},
		"the second walk": func(err error) window.Source {
			return showing(win("Draft", text("v").hooked(on("Role", inTurn(hang, failing(err))))))
		},
	}
	for _, method := range []string{"Role", "Info", "Value", "Children"} {
		places["an element's "+method] = func(err error) window.Source {
			return showing(win("Draft", text("v"), text("v").hooked(on(method, failing(err)))))
		}
	}
	for place, source := range places {
		for cause, want := range map[error]string{fs.ErrPermission: "error accessibility_not_granted", errBoom: "error source_failed"} {
			bubble(t, fmt.Sprint(cause, " from ", place), func(t *testing.T) {
				s, err := readNotes(t.Context(), source(fmt.Errorf("%w\n\" example.com/?secret", cause)))
				same(t, "outcome", outcome(s, err), want)
				if !errors.Is(err, cause) || !strings.HasSuffix(err.Error(), `\" example.com/")`) {
					t.Errorf("got %q, want it to wrap its cause, redacted and quoted", err)
				}
			})
		}
	}
}

func TestAReaderNeedsASource(t *testing.T) {
	same(t, "outcome", outcome(readNotes(t.Context(), nil)), "error source_failed")
}

func TestALongErrorOfTheSourceIsLeftOut(t *testing.T) {
	_, err := readNotes(t.Context(), showing().hooked(on("Windows", failing(errors.New(strings.Repeat("x", 301))))))
	if !strings.HasSuffix(fmt.Sprint(err), "(cause_chars=301)") {
		t.Errorf("got %v, want only the length of its cause", err)
	}
}
