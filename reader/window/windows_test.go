package window_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

// titled returns windows with the ids 1, 2 and so on.
func titled(titles ...string) []*node {
	return times(len(titles), func(i int) *node { return win(titles[i]).numbered(i + 1) })
}

func manyWindows(n int) []*node {
	return times(n, func(i int) *node { return win(fmt.Sprint("w", i+1)).numbered(i + 1) })
}

func TestChoosingAWindow(t *testing.T) {
	main := win("Main").numbered(8)
	main.info.Main = true
	for _, tc := range []struct {
		name    string
		windows []*node
		request window.Request
		want    int
		err     error
	}{
		{"the focused one", append(titled("a"), main, win("b").numbered(9).focused()), window.Request{}, 9, nil},
		{"else the main one", append(titled("a"), main), window.Request{}, 8, nil},
		{"else the first", titled("a", "b"), window.Request{}, 1, nil},
		{"those that are gone are passed over", []*node{nil, win("a").hooked(on("Info", failing(window.ErrGone))), main}, window.Request{}, 8, nil},
		{"the id wins over the title", titled("a", "b"), window.Request{WindowID: 2, Title: "a"}, 2, nil},
		{"no such id", titled("a"), window.Request{WindowID: 2, Title: "a"}, 0, window.ErrWindowNotFound},
		{"an exact title wins", titled("Äpfel 2", "äPFEL"), window.Request{Title: "Äpfel"}, 2, nil},
		{"part of a title", titled("a", "My Draft"), window.Request{Title: "DRAFT"}, 2, nil},
		{"two exact titles", titled("a", "A"), window.Request{Title: "a"}, 0, window.ErrWindowAmbiguous},
		{"two partial titles", titled("ab", "ac"), window.Request{Title: "a"}, 0, window.ErrWindowAmbiguous},
		{"a query cannot be searched", titled("example.com/?t=secret"), window.Request{Title: "secret"}, 0, window.ErrWindowNotFound},
		{"a wrong guess at a query matches as well as a right one", titled("example.com/?t=secret"), window.Request{Title: "example.com/?t=x"}, 1, nil},
		{"a title that is too long matches nothing", titled(strings.Repeat("a", 301)), window.Request{Title: strings.Repeat("a", 301)}, 0, window.ErrWindowNotFound},
		{"the 50th", manyWindows(51), window.Request{WindowID: 50}, 50, nil},
		{"the 51st", manyWindows(51), window.Request{WindowID: 51}, 0, window.ErrWindowNotFound},
		{"none", nil, window.Request{Title: "a"}, 0, window.ErrNoWindow},
		{"one that closes", []*node{win("a").hooked(on("Children", failing(window.ErrGone)))}, window.Request{}, 0, window.ErrNoWindow},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.request.AppID = notesID
			s, err := (&window.Reader{Source: showing(tc.windows...)}).Read(t.Context(), tc.request)
			if !errors.Is(err, tc.err) {
				t.Fatalf("got %v, want %v", err, tc.err)
			}
			if err == nil {
				same(t, "window", s.WindowID, tc.want)
			}
		})
	}
}

func TestErrorsListTheWindows(t *testing.T) {
	for _, tc := range []struct {
		name        string
		windows     []*node
		title, ends string
	}{
		{"redacted and quoted", titled("a\"\nexample.com/?s", strings.Repeat("a", 301), ""), "z",
			`(window_id=1 window_title="a\" example.com/"; window_id=2 window_title_chars=301; window_id=3 untitled)`},
		{"only those that match", titled("ab", "x", "ac"), "a", `(window_id=1 window_title="ab"; window_id=3 window_title="ac")`},
		{"up to 10", manyWindows(11), "w", `; window_id=10 window_title="w10")`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := (&window.Reader{Source: showing(tc.windows...)}).Read(t.Context(), window.Request{AppID: notesID, Title: tc.title})
			if !strings.HasSuffix(fmt.Sprint(err), tc.ends) {
				t.Errorf("got %v, want it to end in %s", err, tc.ends)
			}
		})
	}
}

func TestAnAppThatCannotListWindows(t *testing.T) {
	for cause, want := range map[error]string{window.ErrGone: "error app_not_running", errors.ErrUnsupported: "error no_window"} {
		same(t, cause.Error(), outcome(readNotes(t.Context(), showing().hooked(on("Windows", failing(cause))))), want)
	}
}

func TestWindowsPastTheLimitAreAskedNothing(t *testing.T) {
	var calls []string
	windows := manyWindows(500)
	for _, w := range windows[50:] {
		w.hooked(record(&calls))
	}
	same(t, "window", mustRead(t, showing(windows...)).WindowID, 1)
	same(t, "calls", calls, nil)
}
