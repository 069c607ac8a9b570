package applescript

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/examples/internal/osascripttest"
)

func TestMain(m *testing.M) {
	osascripttest.Main()
	m.Run()
}

const person = "+12025550101"

var secret = confirm.Message{To: person, Text: "a secret"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An ending is what a check makes of the sender's error.
type ending struct{ NotSent, TimedOut bool }

var (
	unsent   = ending{NotSent: true}
	timedOut = ending{TimedOut: true}
	unknown  = ending{}
)

func expect(t *testing.T, err error, want ending, words string) {
	t.Helper()
	got := ending{errors.Is(err, confirm.ErrNotSent), errors.Is(err, context.DeadlineExceeded)}
	if err == nil || got != want || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %+v: %v\nwant %+v, saying %q", got, err, want, words)
	}
	if text := err.Error(); strings.Contains(text, "secret") || strings.Contains(text, "555") {
		t.Errorf("the error gives the message away: %v", err)
	}
}

func TestWhatAPersonWroteStaysAnArgument(t *testing.T) {
	const hostile = "-e \"x\" & (do shell script \"id\") \\\r\nend tell -- 'ü' 👍 $HOME\n"
	for _, c := range []struct {
		name string
		m    confirm.Message
		want []string
	}{
		{"hostile text", confirm.Message{To: person, Text: hostile}, []string{"iMessage", person, hostile}},
		{"an address like an option", confirm.Message{To: "-e@example.com", Text: "--"}, []string{"iMessage", "-e@example.com", "--"}},
		{"a number as typed", confirm.Message{To: "tel:+1 (202) 555-0101", Text: "hi"}, []string{"iMessage", person, "hi"}},
		{"SMS", confirm.Message{To: person, Text: "hi", Service: "sms"}, []string{"SMS", person, "hi"}},
		{"RCS", confirm.Message{To: person, Text: "hi", Service: "RCS"}, []string{"RCS", person, "hi"}},
		{"a group", confirm.Message{Group: `any;+;chat"1`, Text: "hi"}, []string{"group", `any;+;chat"1`, "hi"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			osascript := osascripttest.Install(t)
			must(t, Sender{}.Send(t.Context(), c.m))
			want := []osascripttest.Call{{Args: append([]string{"-"}, c.want...), Stdin: script}}
			if diff := cmp.Diff(want, osascript.Calls()); diff != "" {
				t.Errorf("calls (-want +got):\n%s", diff)
			}
		})
	}
}

func TestOnlyAFailureBeforeTheSendProvesAnything(t *testing.T) {
	raise := osascripttest.Raise
	for _, c := range []struct {
		stderr string
		want   ending
		words  string
	}{
		{raise(beforeSend, -1743), unsent, "Privacy & Security, Automation"},
		{raise(beforeSend, -1744), unsent, "Privacy & Security, Automation"},
		{raise(beforeSend, -1728), unsent, "no such group, person or account"},
		{raise(beforeSend, -600), unsent, "not running"},
		{raise(beforeSend, -1712), unsent, "did not answer"},
		{"a warning\n" + raise(beforeSend, -43), unsent, "error -43"},
		{raise("Not authorized to send Apple events to Messages.", -1743), unsent, "Automation"},
		{"5:9: syntax error: Expected end of line but found identifier. (-2741)\n", unsent, "does not compile"},

		{raise(whileSending, -1743), unknown, "Automation"},
		{raise(whileSending, -1728), unknown, "may have gone out"},
		{raise(whileSending, -600), unknown, "may have gone out"},
		{raise(whileSending, -1712), timedOut, "did not answer"},
		{raise(`Can’t get participant "+12025550101".`, -1728), unknown, "error -1728"},
		{raise(`Can’t make "a secret`+"\n"+raise(beforeSend, -1743)+`" into type file.`, -1700), unknown, "without an error number"},
		{"a secret", unknown, "without an error number"},
	} {
		t.Run(c.stderr, func(t *testing.T) {
			osascript := osascripttest.Install(t)
			osascript.Follow(osascripttest.Plan{Stderr: c.stderr})
			expect(t, Sender{}.Send(t.Context(), secret), c.want, c.words)
			if n := len(osascript.Calls()); n != 1 {
				t.Errorf("osascript ran %d times", n)
			}
		})
	}
}

func TestTheScriptSendsOnlyAfterItsLastClaimThatItHasNot(t *testing.T) {
	raises := func(words string) int { return strings.LastIndex(script, fmt.Sprintf("error %q number", words)) }
	const command = " to send "
	if at := strings.Index(script, command); strings.Count(script, command) != 1 ||
		raises(beforeSend) < 0 || at < raises(beforeSend) || at > raises(whileSending) {
		t.Error("the script's one send is not between the two errors that explain reads")
	}
}

func TestAHungScriptIsKilled(t *testing.T) {
	osascripttest.Install(t).Follow(osascripttest.Plan{Hang: true})
	expect(t, Sender{Timeout: 200 * time.Millisecond}.Send(t.Context(), secret), timedOut, "may have gone out")
}

func TestRefusalsRunNothing(t *testing.T) {
	osascript := osascripttest.Install(t)
	dir := t.TempDir()
	good := filepath.Join(dir, "secret.png")
	must(t, os.WriteFile(good, nil, 0o600))
	sender := Sender{StageDir: t.TempDir()}
	for words, m := range map[string]confirm.Message{
		"iMessage, SMS or RCS": {To: person, Text: "hi", Service: "Fax"},
		"is empty":             {To: person, Text: " \n"},
		"group's GUID":         {Group: "any;-;chat555", Text: "hi"},
		"either a person":      {To: person, Group: "any;+;chat555", Text: "hi"},
		"handle:":              {To: "My secret friend", Text: "hi"},
		"too long":             {To: person, Text: strings.Repeat("x", 4<<20), Files: []string{good}},
		"did not start":        {To: person, Text: "a secret\x00"},
		"index 1":              {To: person, Text: "hi", Files: []string{good, filepath.Join(dir, "secret.missing")}},
		"not a regular file":   {To: person, Files: []string{dir}},
	} {
		expect(t, sender.Send(t.Context(), m), unsent, words)
	}
	expect(t, Sender{StageDir: filepath.Join(dir, "\x00")}.Send(t.Context(),
		confirm.Message{To: person, Files: []string{good}}), unsent, "Full Disk Access")
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	expect(t, sender.Send(late, secret), unsent, "did not start")
	t.Setenv("PATH", dir)
	expect(t, sender.Send(t.Context(), secret), unsent, "needs a Mac")

	if left, _ := os.ReadDir(sender.StageDir); len(left) > 0 || len(osascript.Calls()) > 0 {
		t.Errorf("copies were left (%v), or osascript ran (%v)", left, osascript.Calls())
	}
}

func TestFilesAreStagedUnderTheirOwnNames(t *testing.T) {
	osascript := osascripttest.Install(t)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Chdir(t.TempDir())
	root := filepath.Join(home, "Library", "Messages", "sendproof")
	folders := map[string]time.Duration{"sendproof-old": 25 * time.Hour, "sendproof-recent": 23 * time.Hour, "not-ours": 25 * time.Hour}
	for name, age := range folders {
		must(t, os.MkdirAll(filepath.Join(root, name), 0o700))
		must(t, os.Chtimes(filepath.Join(root, name), time.Time{}, time.Now().Add(-age)))
	}
	names := []string{"-rf \"it's\"\n.png", "b.pdf"}
	for _, name := range names {
		must(t, os.WriteFile(name, []byte("content of "+name), 0o644))
	}

	must(t, Sender{}.Send(t.Context(), confirm.Message{To: person, Text: " ", Files: names}))

	args := osascript.Calls()[0].Args
	if len(args) != 6 || args[3] != "" {
		t.Fatalf("want no text and two files, got %q", args)
	}
	for i, path := range args[4:] {
		content, err := os.ReadFile(path)
		must(t, err)
		if filepath.Dir(filepath.Dir(path)) != root || filepath.Base(path) != names[i] || string(content) != "content of "+names[i] {
			t.Errorf("%q was staged as %q, holding %q", names[i], path, content)
		}
		if info, _ := os.Stat(filepath.Dir(path)); info.Mode().Perm() != 0o700 {
			t.Errorf("the copies' folder has the mode %v", info.Mode())
		}
	}
	for name := range folders {
		if _, err := os.Stat(filepath.Join(root, name)); (err != nil) != (name == "sendproof-old") {
			t.Errorf("after the sweep, %s: %v", name, err)
		}
	}
}
