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
	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/internal/testing/testbed"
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
	if text := err.Error(); strings.Contains(text, "secret") || strings.Contains(text, "202555") {
		t.Errorf("the error gives the message away: %v", err)
	}
}

func expectEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("%v was left behind (%v)", left, err)
	}
}

func TestWhatAPersonWroteStaysTextInAPrivateFile(t *testing.T) {
	const hostile = "-e \"x\" & (do shell script \"id\") \\\r\nend tell -- 'ü' 👍 $HOME\n"
	longest := strings.Repeat("x", 1<<20)
	for _, c := range []struct {
		name string
		m    confirm.Message
		want []string // the account, and then the fields
	}{
		{"hostile text", confirm.Message{To: person, Text: hostile}, []string{"iMessage", person, hostile, "0"}},
		{"text like a field", confirm.Message{To: person, Text: "000000011"}, []string{"iMessage", person, "000000011", "0"}},
		{"the longest text", confirm.Message{To: person, Text: longest}, []string{"iMessage", person, longest, "0"}},
		{"an address like an option", confirm.Message{To: "-e@example.com", Text: "--"}, []string{"iMessage", "-e@example.com", "--", "0"}},
		{"a number as typed", confirm.Message{To: "tel:+1 (202) 555-0101", Text: "hi"}, []string{"iMessage", person, "hi", "0"}},
		{"SMS", confirm.Message{To: person, Text: "hi", Service: "sms"}, []string{"SMS", person, "hi", "0"}},
		{"RCS", confirm.Message{To: person, Text: "hi", Service: "RCS"}, []string{"SMS", person, "hi", "0"}},
		{"a group", confirm.Message{Group: `any;+;chat"1`, Text: "hi"},
			[]string{"none", "", "hi", "4", `any;+;chat"1`, `iMessage;+;chat"1`, `SMS;+;chat"1`, `RCS;+;chat"1`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			osascript := osascripttest.Install(t)
			must(t, Sender{}.Send(t.Context(), c.m))
			path := osascript.Sends()[0].Args[2]
			if filepath.Dir(path) != os.TempDir() {
				t.Errorf("the last argument is %q, and no temporary file", path)
			}
			want := []osascripttest.Call{
				{Args: []string{"-"}, Stdin: servicesScript},
				{Args: []string{"-", c.want[0], path}, Stdin: sendScript, Fields: c.want[1:], Mode: 0o600},
			}
			if diff := cmp.Diff(want, osascript.Calls()); diff != "" {
				t.Errorf("calls (-want +got):\n%s", diff)
			}
			expectEmpty(t, os.TempDir())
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
		{raise(beforeSend, -1728), unsent, "sign in to iMessage"},
		{raise(beforeSend, -600), unsent, "not running"},
		{raise(beforeSend, -1712), unsent, "did not answer"},
		{"a warning\n" + raise(beforeSend, -43), unsent, "error -43"},
		{"-:" + raise(beforeSend, -1728), unsent, "sign in to iMessage"},
		{"-: execution error: before any send (-1743)\n", unsent, "Automation"},
		{"execution error: before any send (-1743)", unsent, "Automation"},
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
			osascript.Follow(osascripttest.Plan{Ending: osascripttest.Ending{Stderr: c.stderr}})
			expect(t, Sender{}.Send(t.Context(), secret), c.want, c.words)
			if n := len(osascript.Sends()); n != 1 {
				t.Errorf("osascript ran %d times", n)
			}
			expectEmpty(t, os.TempDir())
		})
	}
}

func TestTheScriptSendsOnlyAfterItsLastClaimThatItHasNot(t *testing.T) {
	raises := func(words string) int { return strings.LastIndex(sendScript, fmt.Sprintf("error %q number", words)) }
	const command = " to send "
	if at := strings.Index(sendScript, command); strings.Count(sendScript, command) != 1 ||
		raises(beforeSend) < 0 || at < raises(beforeSend) || at > raises(whileSending) {
		t.Error("the script's one send is not between the two errors that the sender reads")
	}
}

func TestTheScriptsCompileOnEveryMacOS(t *testing.T) {
	if strings.Contains(sendScript+servicesScript, "RCS") {
		t.Error("a script has the word RCS, which Messages knows only from macOS 26 on")
	}
	if strings.Contains(strings.ToLower(servicesScript), "send") {
		t.Error("the script that must be safe to kill has the word send")
	}
}

func TestAFailureOfTheFirstScriptSendsNothing(t *testing.T) {
	raise := osascripttest.Raise
	for words, ending := range map[string]osascripttest.Ending{
		"tccutil reset AppleEvents": {Stderr: raise("Not authorized to send Apple events to Messages.", -1743)},
		"showing a dialog":          {Stderr: raise("AppleEvent timed out.", -1712)},
		"without an error number":   {Stderr: "a secret"},
		"stored as a denial":        {Hang: true},
	} {
		osascript := osascripttest.Install(t)
		osascript.Follow(osascripttest.Plan{Asked: ending})
		ctx := t.Context()
		if ending.Hang {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, 500*time.Millisecond)
			defer cancel()
		}
		expect(t, Sender{}.Send(ctx, secret), unsent, words)
		if sends := osascript.Sends(); len(sends) > 0 {
			t.Errorf("it went on to send: %v", sends)
		}
	}
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	osascripttest.Install(t).Follow(osascripttest.Plan{Unloaded: true, NoSMS: true})
	expect(t, Sender{}.Send(t.Context(), confirm.Message{To: person, Text: "hi", Service: "RCS"}), unsent, "Text Message Forwarding")
	expect(t, Sender{}.Send(t.Context(), confirm.Message{Group: "any;+;chat555", Text: "hi"}), unsent, "open it in Messages")
}

func TestAHugePathIsRefusedUncopied(t *testing.T) {
	osascripttest.Install(t)
	m := confirm.Message{To: person, Files: []string{testbed.Huge()}}
	testbed.CopiesNothing(t, "Send", func() { expect(t, Sender{}.Send(t.Context(), m), unsent, "at most 4096 bytes") })
}

func TestServices(t *testing.T) {
	osascript := osascripttest.Install(t)
	osascript.Follow(osascripttest.Plan{Asked: osascripttest.Ending{Stdout: "SMS\niMessage\nJabber\niMessage\nRCS\n\n"}})
	got, err := Sender{}.Services(t.Context())
	if diff := cmp.Diff([]string{"SMS", "iMessage", "RCS"}, got); diff != "" || err != nil || len(osascript.Sends()) > 0 {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func FuzzFailure(f *testing.F) {
	f.Add(osascripttest.Raise(beforeSend, -1728))
	f.Add(osascripttest.Raise("a secret", -1743))
	f.Fuzz(func(t *testing.T, stderr string) {
		err := parseFailure(stderr)
		failure, _ := errors.AsType[*scriptError](err)
		if strings.Contains(err.Error(), "secret") || failure != nil && failure.words == whileSending && failure.cameBeforeAnySend() {
			t.Errorf("%q gave %v", stderr, err)
		}
	})
}

func TestAHungScriptIsKilled(t *testing.T) {
	osascripttest.Install(t).Follow(osascripttest.Plan{Ending: osascripttest.Ending{Hang: true}})
	expect(t, Sender{Timeout: 200 * time.Millisecond}.Send(t.Context(), secret), timedOut, "may have gone out")
	expectEmpty(t, os.TempDir())
}

func TestWithoutAPrivateFileNothingIsSent(t *testing.T) {
	osascript := osascripttest.Install(t)
	t.Setenv("TMPDIR", filepath.Join(os.TempDir(), "missing"))
	expect(t, Sender{}.Send(t.Context(), secret), unsent, "set TMPDIR")
	if sends := osascript.Sends(); len(sends) > 0 {
		t.Errorf("it went on to send: %v", sends)
	}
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
		"group chat's GUID":    {Group: "any;-;chat555", Text: "hi"},
		"not both":             {To: person, Group: "any;+;chat555", Text: "hi"},
		"handle:":              {To: "My secret friend", Text: "hi"},
		"over 1 MiB":           {To: person, Text: strings.Repeat("x", 4<<20), Files: []string{good}},
		"over 64 bytes":        {To: person, Text: "hi", Service: strings.Repeat("x", 65)},
		"NUL":                  {To: person, Text: "a secret\x00"},
		"index 1":              {To: person, Text: "hi", Files: []string{good, filepath.Join(dir, "secret.missing")}},
		"not a regular file":   {To: person, Files: []string{dir}},
	} {
		expect(t, sender.Send(t.Context(), m), unsent, words)
	}
	expect(t, Sender{StageDir: filepath.Join(dir, "\x00")}.Send(t.Context(),
		confirm.Message{To: person, Files: []string{good}}), unsent, "Full Disk Access")
	expect(t, Sender{Timeout: -1}.Send(t.Context(), secret), unsent, "Timeout is negative")
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	expect(t, sender.Send(late, secret), unsent, "did not start")
	t.Setenv("PATH", dir)
	expect(t, sender.Send(t.Context(), secret), unsent, "needs a Mac")

	if left, _ := os.ReadDir(sender.StageDir); len(left) > 0 || len(osascript.Calls()) > 0 {
		t.Errorf("copies were left (%v), or osascript ran (%v)", left, osascript.Calls())
	}
}
