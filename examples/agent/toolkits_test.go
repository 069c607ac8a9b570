package main

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/testing/desktoptest"
)

func TestAModelFindsAndReadsAQtApp(t *testing.T) {
	d := desktoptest.Start(t)
	editor := d.LaunchQt("featherpad", d.File("note.txt", "lunch at noon"))
	d.Launch(d.Alias("zenity", "keepassxc"), "--info")
	c := startOn(t, d)

	c.expect(refused("approval_denied"), listAppsName, object{}, deny)
	got := c.call(listAppsName, object{}, forChat)
	for tries := 0; tries < 10 && late.MatchString(got.Text); tries++ {
		got = c.call(listAppsName, object{})
	}
	var list appList
	must(t, json.Unmarshal(got.JSON, &list))
	equal(t, "the apps", []runningApp{{"linux.featherpad", "featherpad", editor.PID}}, list.Apps)

	app := object{"bundle_id": "linux.featherpad"}
	s, _ := c.snapshot(app, forChat) // the grant to list is none to read
	desktoptest.Await(t, "the note", func() bool {
		s, _ = c.snapshot(app)
		return slices.Contains(elements(s), `AXTextArea value="lunch at noon" actions=set`)
	})
	if !editor.Running() {
		t.Error("the app did not survive")
	}
}

func TestAGTK4LoginFormKeepsItsPassword(t *testing.T) {
	d := desktoptest.Start(t)
	d.LaunchLoginForm()
	s, _ := startOn(t, d).snapshot(object{"bundle_id": "linux.gtk4-builder-tool"}, forChat)
	if strings.Contains(s.Window, "hunter") || !strings.Contains(s.Window, `AXTextField/AXMaybeSecure label="Password" secure`) {
		t.Errorf("want a field that says why it has no value:\n%s", s.Window)
	}
}

func TestAChatInChromium(t *testing.T) {
	d := desktoptest.Start(t)
	d.Browse(desktoptest.ChatPage)
	c := startOn(t, d)
	app := object{"bundle_id": "linux.chromium"}
	s, _ := c.snapshot(app, forChat)
	desktoptest.Await(t, "the page", func() bool {
		s, _ = c.snapshot(app)
		return strings.Contains(s.Window, "Message 300")
	})

	inOrder := regexp.MustCompile(`(?s)"Message 295 .*"Message 300 .*AXTextArea label="Write to #general".*"channel-1"`)
	if !inOrder.MatchString(s.Window) || len(s.Window) > budget {
		t.Errorf("want the newest messages and the composer before the sidebar, in %d bytes:\n%s", budget, s.Window)
	}
	for text, want := range map[string]int{"Message 1 ": 0, "Message 250 ": 0, "Message 300 ": 1, `"channel-30"`: 1, "SECRET": 0, "\uFFFC": 0} {
		equal(t, "matches for "+text, want, c.search(s, text).Total)
	}
}

func TestAnAppOffTheBusIsNotCalledNotRunning(t *testing.T) {
	d := desktoptest.Start(t)
	d.Run(d.Alias("sleep", "featherpad"), "1000") // the real one joins the bus after a moment
	c := startOn(t, d)
	got := c.expect(refused("app_not_accessible"), snapshotName, object{"bundle_id": "linux.featherpad"}, once)
	if !strings.Contains(got.Summary, "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1") {
		t.Errorf("the summary has no remedy: %s", got.Summary)
	}
	if got := c.expect(refused("app_not_running"), snapshotName, object{"bundle_id": "linux.absent"}, once); !strings.Contains(got.Summary, listAppsName) {
		t.Errorf("the summary does not name %s: %s", listAppsName, got.Summary)
	}
}
