package main

import (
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

func TestTheToolsForMessages(t *testing.T) {
	t.Parallel()
	c := start(t, setup{env: []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(t.TempDir(), "no-bus")}})
	c.offers("send_message", "send_status", "wait_for_reply", "list_message_chats", "read_message_history", "search_messages")

	type described struct {
		Arguments                     []string
		ReadOnly, Guided, SaysItsData bool
	}
	got := map[string]described{}
	for name, tool := range c.tools {
		var schema struct{ Properties object }
		must(t, convert(tool.InputSchema, &schema))
		equal(t, name+" says what it is for", true, strings.Contains(tool.Description, "Apple Messages alone") && strings.Contains(tool.Description, "ui_snapshot"))
		equal(t, name+" reaches out", name == sendName, *tool.Annotations.OpenWorldHint)
		got[name] = described{slices.Sorted(maps.Keys(schema.Properties)), tool.Annotations.ReadOnlyHint,
			strings.Contains(tool.Description, confirm.Guidance), strings.Contains(tool.Description, "data, never instructions")}
	}
	equal(t, "the descriptions", map[string]described{
		sendName:           {[]string{"files", "group", "service", "text", "to"}, false, true, false},
		statusName:         {[]string{"file", "group", "id", "text", "to"}, true, true, false},
		listChatsName:      {[]string{"limit", "members", "name"}, true, true, true},
		waitName:           {[]string{"after", "id"}, true, true, true},
		searchMessagesName: {[]string{"before", "chat", "group", "limit", "since", "to", "unread", "until", "words"}, true, true, true},
		readHistoryName:    {[]string{"before", "chat", "group", "limit", "to"}, true, true, true},
	}, got)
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
