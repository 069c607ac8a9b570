package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const beMain = "SENDPROOF_BE_MAIN"

func TestMain(m *testing.M) {
	osascripttest.Main()
	if os.Getenv(beMain) != "" {
		main()
	}
	m.Run()
}

const person = "+12025550101"

// A mac is a home folder, a history and the stand-in osascript.
type mac struct {
	*testbed.Bed
	osascript *osascripttest.StandIn
	plan      osascripttest.Plan
	terminal  bool
}

func newMac(t *testing.T) *mac {
	t.Setenv("XDG_CONFIG_HOME", "")
	m := &mac{Bed: testbed.New(t), osascript: osascripttest.Install(t)}
	m.plan = osascripttest.Plan{History: filepath.Dir(m.Path()), Steps: mt.Delivered().Steps}
	return m
}

// expect runs the command, and returns its stdout. Each of says must be in its
// stdout or stderr, and osascript must by then have run sends times in all.
func (m *mac) expect(args []string, exit cli.Exit, sends int, says ...string) string {
	m.T.Helper()
	m.plan.Now = m.Now()
	m.osascript.Follow(m.plan)
	var stdout, stderr strings.Builder
	got := command{&stdout, &stderr, m.terminal, m}.run(m.T.Context(), append([]string{"-db", m.Path()}, args...))
	all := stdout.String() + stderr.String()
	if ran := len(m.osascript.Sends()); got != exit || ran != sends {
		m.T.Errorf("%q: exit %d after %d sends, want %d after %d\n%s", args, got, ran, exit, sends, all)
	}
	for _, words := range says {
		if !strings.Contains(all, words) {
			m.T.Errorf("%q does not say %q:\n%s", args, words, all)
		}
	}
	if !m.terminal && strings.Contains(all, "Still checking") {
		m.T.Errorf("%q shows progress although there is no terminal", args)
	}
	return stdout.String()
}

func hi(flags ...string) []string { return append(flags, "-to", person, "hi") }

func TestEachEndingAndItsRetry(t *testing.T) {
	raise := osascripttest.Raise
	for _, c := range []struct {
		name    string
		script  mt.Script
		stderr  string
		exit    cli.Exit
		says    string
		resends bool
	}{
		{"delivered", mt.Delivered(), "", cli.OK, "delivered\nThe message was delivered by iMessage.", false},
		{"offline", mt.Offline(), "", cli.OK, `run the same command with -id "a"`, false},
		{"failed", mt.Failed(), "", cli.Failed, "Messages error 22", false},
		{"OK and no row", mt.Script{}, "", cli.Unknown, "unconfirmed (no_matching_row)", false},
		{"timed out, yet delivered", mt.Delivered(), raise("while sending", -1712), cli.OK, "timed out", false},
		{"timed out", mt.Script{}, raise("while sending", -1712), cli.Unknown, "error -1712", false},
		{"Messages quit", mt.Script{}, raise("while sending", -600), cli.Unknown, "error -600", false},
		{"lost the chat", mt.Script{}, raise("while sending", -1728), cli.Unknown, "error -1728", false},
		{"not running", mt.Script{}, raise("before any send", -600), cli.Failed, "not_sent", true},
		{"no such person", mt.Script{}, raise("before any send", -1728), cli.Failed, "not_sent", true},
		{"Automation denied", mt.Script{}, raise("before any send", -1743), cli.Failed, "Privacy & Security, Automation", true},
		{"consent needed", mt.Script{}, raise("before any send", -1744), cli.Failed, "Privacy & Security, Automation", true},
		{"does not compile", mt.Script{}, "1:2: syntax error: Expected end of line. (-2741)\n", cli.Failed, "not_sent", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMac(t)
			healthy := m.plan
			m.plan.Steps, m.plan.Stderr = c.script.Steps, c.stderr
			m.expect(hi("-id", "a"), c.exit, 1, c.says)
			if m.plan = healthy; c.resends {
				m.expect(hi("-id", "a"), cli.OK, 2, "was delivered")
			} else {
				m.expect(hi("-id", "a"), c.exit, 1, "This run sent nothing")
			}
		})
	}
}

func TestAHungSendIsResolvedLater(t *testing.T) {
	m := newMac(t)
	m.osascript.Follow(osascripttest.Plan{Ending: osascripttest.Ending{Hang: true}})
	var out strings.Builder
	args := hi("-db", m.Path(), "-id", "a", "-timeout", "200ms")
	if exit := (command{stdout: &out, stderr: &out, clock: m}).run(t.Context(), args); exit != cli.Unknown {
		t.Fatalf("exit %d:\n%s", exit, &out)
	}
	m.Row(mt.Row{Text: "hi", State: mt.State{Delivered: true}}, m.Direct(person))
	sends := len(m.osascript.Sends()) // on a busy machine it is killed before it records itself
	m.expect(hi("-id", "a"), cli.OK, sends, "was delivered", "timed out")
}

func TestKilledAfterMessagesTookTheText(t *testing.T) {
	m := newMac(t)
	m.plan.KillCaller = true
	m.osascript.Follow(m.plan)
	binary, err := os.Executable()
	m.Must(err)
	cmd := exec.Command(binary, hi("-db", m.Path(), "-id", "a")...)
	cmd.Env = append(os.Environ(), beMain+"=1")
	if out, err := cmd.CombinedOutput(); err == nil || len(out) > 0 {
		t.Fatalf("the command was not killed (%v):\n%s", err, out)
	}

	m.Must(m.Sleep(t.Context(), time.Since(m.Now())))
	m.expect(hi(), cli.Failed, 1, "repeats a recent message", "was delivered", `-repeat "a"`)
	m.expect(hi("-id", "a"), cli.OK, 1, "was delivered")
	page, err := m.Reader.Messages(t.Context(), reader.Target{To: person}, 0, "")
	if m.Must(err); len(page.Messages) != 1 {
		t.Errorf("the history has %d messages", len(page.Messages))
	}
}

func TestARepeatNeedsThePerson(t *testing.T) {
	m := newMac(t)
	m.expect(hi("-id", "a"), cli.OK, 1)
	m.expect([]string{"-id", "a", "-to", person, "bye"}, cli.Failed, 1, "belongs to another message")
	m.expect(hi(), cli.Failed, 1, `add -repeat "a"`)
	m.plan.Steps = nil
	m.expect(hi("-repeat", "a"), cli.Unknown, 2)
	m.expect(hi("-repeat", "a"), cli.Unknown, 2, "may or may not have gone out")
}

func TestJSON(t *testing.T) {
	m := newMac(t)
	type answer struct {
		ID, Status   string
		OK, Replayed bool
		SafeToRetry  bool `json:"safe_to_retry"`
		Earlier      struct{ ID string }
	}
	for _, c := range []struct {
		args []string
		exit cli.Exit
		want answer
	}{
		{hi("-id", "a"), cli.OK, answer{ID: "a", Status: "delivered", OK: true}},
		{hi("-id", "a"), cli.OK, answer{ID: "a", Status: "delivered", OK: true, Replayed: true}},
		{hi("-id", "b"), cli.Failed, answer{ID: "b", Status: "refused", Earlier: struct{ ID string }{"a"}}},
		{[]string{"-id", "c", "-to", "Sam", "hi"}, cli.Failed, answer{ID: "c", Status: "not_sent", SafeToRetry: true}},
	} {
		var got answer
		if m.Must(json.Unmarshal([]byte(m.expect(append([]string{"-json"}, c.args...), c.exit, 1)), &got)); got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.args, got, c.want)
		}
	}
}

func TestTwoStoredNumbers(t *testing.T) {
	m := newMac(t)
	m.Direct("+12673618369")
	m.Direct("+912673618369")
	m.expect([]string{"-id", "a", "-to", "(267) 361-8369", "hi"}, cli.Failed, 0, "not_sent", "+12673618369 or +912673618369")
	m.expect([]string{"-id", "b", "-to", "+1 267 361 8369", "hi"}, cli.OK, 1)
}

func TestGroupsFilesAndServices(t *testing.T) {
	m := newMac(t)
	photo := filepath.Join(t.TempDir(), "photo.png")
	m.Must(os.WriteFile(photo, []byte("picture"), 0o600))
	m.expect([]string{"-to", person, "-file", photo + ".gone", "hi"}, cli.Failed, 0, "index 0", "Nothing was sent")
	m.expect([]string{"-to", person, "-service", "SMS", "--", "-5 today"}, cli.OK, 1, "by SMS")
	m.expect([]string{"-group", "iMessage;+;chat1", "-file", photo}, cli.OK, 2, "was delivered")
	m.plan.ForFiles = mt.FileFailed().FileSteps
	m.expect(hi("-file", photo), cli.Failed, 3, "The text was delivered.", "The file at index 0 was not delivered")
}

func TestSomeoneWithoutIMessage(t *testing.T) {
	m := newMac(t)
	m.plan.Steps = mt.Failed().Steps
	m.expect(hi("-id", "a"), cli.Failed, 1, "An SMS may reach", `-service SMS -repeat "a"`)
	m.plan.Steps = mt.Offline().Steps
	m.expect([]string{"-to", person, "something else"}, cli.OK, 2, "was sent by SMS")
}

func TestPathsInTheHomeFolder(t *testing.T) {
	m, home := newMac(t), os.Getenv("HOME")
	t.Chdir(t.TempDir())
	m.Must(os.WriteFile(filepath.Join(home, "a.png"), nil, 0o600))
	m.expect(hi("-store=~/s.db", "-file=~/a.png"), cli.OK, 1)
	_, err := os.Stat(filepath.Join(home, "s.db"))
	if made, _ := os.ReadDir("."); err != nil || len(made) > 0 {
		t.Errorf("the store: %v; in the current folder: %v", err, made)
	}
}

func TestProgressOnATerminal(t *testing.T) {
	m := newMac(t)
	m.terminal = true
	if out := m.expect(hi(), cli.OK, 1, "Still checking"); strings.Contains(out, "Still") {
		t.Errorf("progress went to stdout:\n%s", out)
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	m := newMac(t)
	junk := filepath.Join(t.TempDir(), "junk")
	m.Must(os.WriteFile(junk, []byte(strings.Repeat("not a database", 100)), 0o600))
	m.expect(hi("-store", filepath.Join(junk, "store.db")), cli.Failed, 0, "another -store")
	m.expect(hi("-store", junk), cli.Unknown, 0)
	m.expect(hi("-id", "a", "-db", junk), cli.Unknown, 1, "history_unreadable", "not_a_messages_database")
	m.expect(hi("-id", "a"), cli.OK, 1, "was delivered")
}

func TestWithoutAMac(t *testing.T) {
	m := newMac(t)
	t.Setenv("PATH", t.TempDir())
	m.expect(hi(), cli.Failed, 0, "needs a Mac", "go run ./examples/demo")
	if made, _ := os.ReadDir(os.Getenv("HOME")); len(made) > 0 {
		t.Errorf("it left %v in the home folder", made)
	}
}

func TestUsage(t *testing.T) {
	m := newMac(t)
	m.expect([]string{"-h"}, cli.OK, 0, "exit codes")
	for words, args := range map[string][]string{
		"either -to or -group": {"hi"},
		"a text or a -file":    {"-to", person},
		"flags first":          {"-to", person, "hi", "-json"},
		"above 0":              hi("-timeout", "0"),
		"-db and -store":       hi("-store", ""),
		"not defined":          hi("-force"),
	} {
		m.expect(args, cli.Usage, 0, words)
	}
}
