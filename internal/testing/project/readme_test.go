package project

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func TestMain(m *testing.M) {
	osascripttest.Main()
	m.Run()
}

var (
	goBlock   = regexp.MustCompile("(?s)```go\n(.*?)```")
	printed   = regexp.MustCompile(`fmt\.Println\(.*\) +// (.*)`)
	mainBody  = regexp.MustCompile(`(?s)\nfunc main\(\) {\n.*?\n}\n`)
	checkLine = regexp.MustCompile(`go (run \./examples/history .*)`)
	argument  = regexp.MustCompile(`"[^"]*"|\S+`)
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readme() string { return string(must(os.ReadFile(filepath.Join(root, "README.md")))) }

func build(t *testing.T, source string) (binary string) {
	t.Helper()
	dir := t.TempDir()
	file, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "host.exe")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	goTool(t, "build", "-o", binary, file)
	return binary
}

// The README's first two blocks are programs, and the others are loops that go on
// from the first. A comment after a Println is what it prints.
func TestTheREADMEsCodeRuns(t *testing.T) {
	var blocks []string
	for _, match := range goBlock.FindAllStringSubmatch(readme(), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) != 4 {
		t.Fatalf("the README has %d blocks of Go, and this test knows 4", len(blocks))
	}
	build(t, strings.Replace(blocks[0], "}\n\nfunc must", blocks[2]+blocks[3]+"}\n\nfunc must", 1))

	for name, source := range map[string]string{"the whole job": blocks[0], "behind a card": blocks[1]} {
		t.Run(name, func(t *testing.T) {
			if lines := strings.Count(strings.TrimSpace(mainBody.FindString(source)), "\n") + 1; lines < 10 || lines >= 30 {
				t.Errorf("its main has %d lines", lines)
			}
			var want []string
			for _, line := range printed.FindAllStringSubmatch(source, -1) {
				want = append(want, line[1])
			}
			binary, m := build(t, source), newMac(t)
			m.run(binary, want)
			m.run(binary, want[len(want)-1:])
			if sends := len(m.osascript.Sends()); sends != 1 {
				t.Errorf("two runs sent %d messages", sends)
			}
		})
	}
}

// A mac is a home folder with a history and Contacts, and the stand-in osascript.
type mac struct {
	t         *testing.T
	home      string
	messages  *messagestest.Messages
	osascript *osascripttest.StandIn
}

const mom = "+14155550109"

func newMac(t *testing.T) *mac {
	m := &mac{t: t, home: t.TempDir(), osascript: osascripttest.Install(t)}
	library := filepath.Join(m.home, "Library")
	history := filepath.Join(library, "Messages")
	card := messagestest.Card{First: "Rita", Last: "Vale", Nickname: "Mom", Mobile: mom}
	if err := errors.Join(os.MkdirAll(history, 0o700), messagestest.WriteContacts(library, card)); err != nil {
		t.Fatal(err)
	}
	m.messages = must(messagestest.NewLive(history))
	t.Cleanup(func() { m.messages.Close() })
	m.osascript.Follow(osascripttest.Plan{History: history, Steps: messagestest.Delivered().Steps})
	return m
}

// run runs a program until it has printed these lines, among others. The person allows
// any card, and Mom answers once the program has told of the delivery.
func (m *mac) run(binary string, want []string) {
	m.t.Helper()
	ctx, stop := context.WithTimeout(m.t.Context(), time.Minute)
	defer stop()
	cmd := exec.CommandContext(ctx, binary)
	cmd.Dir, cmd.Env = m.home, append(os.Environ(), "HOME="+m.home)
	cmd.Stdin, cmd.Stderr = strings.NewReader("allow_once\n"), m.t.Output()
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	for len(want) > 0 && lines.Scan() {
		if lines.Text() != want[0] {
			continue
		}
		if want = want[1:]; strings.Contains(lines.Text(), "was delivered") {
			chat := must(m.messages.AddChat(messagestest.Chat{Handles: []string{mom}}))
			must(m.messages.AddRow(messagestest.Row{Chats: []messagestest.ChatID{chat}, From: mom, Text: "Drive safely"}))
		}
	}
	stop()
	_ = cmd.Wait() // it may have been killed while it waited for more
	if len(want) > 0 {
		m.t.Errorf("it did not print %q", want)
	}
}

func TestTheREADMEsCheckWorksAsWritten(t *testing.T) {
	var args []string
	for _, arg := range argument.FindAllString(checkLine.FindStringSubmatch(readme())[1], -1) {
		args = append(args, strings.Trim(arg, `"`))
	}
	t.Setenv("TZ", "Asia/Tokyo")
	if got := string(goTool(t, args...)); !strings.HasPrefix(got, "delivered\n") {
		t.Errorf("it printed:\n%s", got)
	}
}
