package main

import (
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// A standInMac has a history, Contacts and osascript where a Mac has them.
type standInMac struct {
	*osascripttest.StandIn
	library, db string
}

func newStandInMac(t *testing.T) standInMac {
	m := standInMac{StandIn: osascripttest.Install(t), library: filepath.Join(os.Getenv("HOME"), "Library")}
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "")
	must(t, os.MkdirAll(filepath.Join(m.library, "Messages"), 0o700))
	must(t, messagestest.WriteContacts(m.library, messagestest.Card{First: "Sam", Mobile: android}))
	history, err := messagestest.New(filepath.Join(m.library, "Messages"))
	must(t, err)
	defer history.Close()
	chat, err := history.AddChat(messagestest.Chat{Handles: []string{android}, Service: "SMS"})
	must(t, err)
	_, err = history.AddRow(messagestest.Row{Chats: []messagestest.ChatID{chat}, From: android, Text: "Hi", State: messagestest.State{Service: "SMS"}})
	must(t, err)
	m.db = history.Path()
	return m
}

var noAutomation = osascripttest.Plan{Asked: osascripttest.Ending{Stderr: osascripttest.Raise("Not authorized", -1743)}}

func TestTheWiringOfAMac(t *testing.T) {
	m := newStandInMac(t)
	s := &server{life: t.Context(), log: slog.New(slog.DiscardHandler)}
	defer s.close()
	must(t, s.openEmpty(t.Context(), options{}))
	must(t, s.offerMessages(t.Context(), options{}))
	defer s.broker.Close()
	c := connect(t, s)

	m.Follow(noAutomation)
	c.expect(refused("automation_failed"), sendName, to("Sam")).has(t, "System Settings")

	m.Follow(osascripttest.Plan{History: filepath.Dir(m.db), Steps: messagestest.Delivered().Steps})
	c.expect(delivered, sendName, to("Sam"), once)
	equal(t, "the account", "SMS", m.Sends()[0].Args[1])
}

func TestWithOtherFilesNothingIsSent(t *testing.T) {
	m, state := newStandInMac(t), t.TempDir()
	for _, flags := range [][]string{
		{"-db", m.db, "-state", state}, {"-contacts", m.library}, {"-demo", "-db", m.db, "-contacts", m.library},
	} {
		c := start(t, setup{flags: flags, env: os.Environ()})
		equal(t, "what is read", []string{"Hi"}, c.call(readHistoryName, object{"to": "Sam"}, once).texts(t))
		c.expect(refused("read_only"), sendName, to("Sam"))
		c.expect(refused("read_only"), batchName, object{"messages": []object{to("Sam")}})
	}
	equal(t, "runs of osascript", 0, len(m.Calls()))
	files, err := os.ReadDir(state)
	must(t, err)
	equal(t, "files in the real outbox's folder", 0, len(files))
}

func TestDoctor(t *testing.T) {
	m := newStandInMac(t)
	t.Setenv("__CFBundleIdentifier", "com.apple.Terminal")
	doctor := func(exit int, args string, lines ...string) {
		t.Helper()
		cmd := exec.Command(binary, strings.Fields(args)...)
		out, _ := cmd.Output()
		equal(t, args+": the exit code", exit, cmd.ProcessState.ExitCode())
		for _, line := range lines {
			if !regexp.MustCompile(line).Match(out) {
				t.Errorf("%s: want %q in:\n%s", args, line, out)
			}
		}
	}
	m.Follow(osascripttest.Plan{Asked: osascripttest.Ending{Stdout: "iMessage\n"}})
	doctor(0, "doctor", "History +works", "Contacts +works", "Automation +works", "Accounts +works: iMessage. For SMS",
		"Accessibility ", "here is com.apple.Terminal", regexp.QuoteMeta(filepath.Base(binary)))
	doctor(1, "-db missing.db doctor -contacts missing", "History +DOES NOT WORK", "Contacts +DOES NOT WORK")
	m.Follow(osascripttest.Plan{})
	doctor(1, "doctor", "Automation +works", "Accounts +DOES NOT WORK.*sign in")
	m.Follow(noAutomation)
	doctor(1, "doctor", "Automation +DOES NOT WORK.*control Messages", "Accounts +DOES NOT WORK")
	doctor(0, "doctor -demo", "History +works", "stand-in")
	equal(t, "sends", 0, len(m.Sends()))
}
