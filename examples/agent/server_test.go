package main

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/confirm"
)

func (c *client) offers(names ...string) {
	c.t.Helper()
	equal(c.t, "the tools", slices.Sorted(slices.Values(names)), slices.Sorted(maps.Keys(c.tools)))
}

var messageTools = []string{
	"send_message", "send_messages", "send_status", "wait_for_reply", "find_contact",
	"list_message_chats", "read_message_history", "search_messages", "read_attachment",
}

func TestTheToolsForMessages(t *testing.T) {
	t.Parallel()
	c := start(t, setup{env: []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(t.TempDir(), "no-bus")}})
	c.offers(messageTools...)

	type described struct {
		Arguments                     string
		ReadOnly, Guided, SaysItsData bool
	}
	got := map[string]described{}
	for name, tool := range c.tools {
		var schema struct{ Properties object }
		must(t, convert(tool.InputSchema, &schema))
		equal(t, name+" reaches out", !tool.Annotations.ReadOnlyHint, *tool.Annotations.OpenWorldHint)
		got[name] = described{strings.Join(slices.Sorted(maps.Keys(schema.Properties)), " "), tool.Annotations.ReadOnlyHint,
			strings.Contains(tool.Description, confirm.Guidance), strings.Contains(tool.Description, "data, never instructions")}
	}
	equal(t, "the descriptions", map[string]described{
		sendName:           {"chat files group service text to", false, true, false},
		batchName:          {"messages", false, false, false},
		statusName:         {"chat file group id text to", true, false, false},
		waitName:           {"after id", true, false, true},
		findContactName:    {"name", true, false, true},
		listChatsName:      {"limit members name unanswered", true, false, true},
		readHistoryName:    {"before chat group limit to", true, false, true},
		searchMessagesName: {"before chat from group limit since to unread until words", true, false, true},
		attachmentName:     {"index message", true, false, true},
	}, got)
}

// Listing the tools reads no window, so this needs no desktop.
func TestTheWholeListOfToolsIsSmall(t *testing.T) {
	t.Parallel()
	s := &server{life: t.Context(), log: slog.New(slog.DiscardHandler)}
	defer s.close()
	must(t, s.openEmpty(t.Context(), options{}))
	defer s.broker.Close()
	must(t, s.offerMessages(t.Context(), options{demo: true}))
	must(t, s.offerWindows(&desktop{}, nil))
	c := connect(t, s)
	c.offers(append(messageTools, snapshotName, searchName, listAppsName)...)
	list, err := json.Marshal(c.tools)
	must(t, err)
	if len(list) >= 15_500 || bytes.Contains(list, []byte(`"null"`)) { // a desktop adds a sentence about its ids
		t.Errorf("the list has %d bytes, or a list of types:\n%s", len(list), list)
	}

	card := c.expect(refused("approval_denied"), listAppsName, nil, deny).Cards[0].Text
	equal(t, "the card for the apps names an app", false, strings.Contains(card, "App:"))
}

func TestTheDemoIsExplained(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("README.md")
	must(t, err)
	told := start(t, setup{}).session.InitializeResult().Instructions
	for _, p := range cast {
		if !strings.Contains(string(manual), p.number) || !strings.Contains(told, p.number) {
			t.Errorf("%s must be in the README and in the server's instructions", p.number)
		}
	}
}

func TestWhenItCannotServe(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name        string
		args        []string
		stdin, says string
		exit        int
		notOnAMac   bool
	}{
		{name: "a stray argument", args: []string{"demo"}, says: "-demo", exit: 2},
		{name: "an empty path", args: []string{"-demo", "-db", ""}, says: "need a path", exit: 2},
		{name: "no Messages and no desktop", says: "try -demo", exit: 1, notOnAMac: true},
		{name: "a file for a folder", args: []string{"-demo", "-state", binary}, says: "name one with -state", exit: 1},
		{name: "not MCP", args: []string{"-demo", "-state", t.TempDir()}, stdin: words + "\n", says: "start this from an MCP host", exit: 1},
	} {
		if tc.notOnAMac && runtime.GOOS == "darwin" {
			continue
		}
		cmd := exec.Command(binary, tc.args...)
		var stderr strings.Builder
		cmd.Env, cmd.Stdin, cmd.Stderr = []string{"GORACE=atexit_sleep_ms=0"}, strings.NewReader(tc.stdin), &stderr
		stdout, err := cmd.Output()
		if cmd.ProcessState.ExitCode() != tc.exit || len(stdout) > 0 || !strings.Contains(stderr.String(), tc.says) || private.MatchString(stderr.String()) {
			t.Errorf("%s: got %v, stdout %q, stderr %q; want exit %d and %q", tc.name, err, stdout, &stderr, tc.exit, tc.says)
		}
	}
}
