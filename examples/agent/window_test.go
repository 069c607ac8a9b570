package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/internal/testing/desktoptest"
	"github.com/sendproof/sendproof/reader/window"
)

var zenity = object{"bundle_id": "linux.zenity"}

func startOn(t *testing.T, d *desktoptest.Desktop, flags ...string) *client {
	t.Helper()
	return start(t, setup{flags: append([]string{"-state", t.TempDir()}, flags...), env: d.Env()})
}

// A busy machine can make a healthy app miss its deadline, or load its page late.
var late = regexp.MustCompile(`app_not_responding|stop_reason=(deadline|page_not_exposed)`)

// snapshot reads a window to its end. The app must have a grant, or get one here.
func (c *client) snapshot(args object, answers ...answer) (s snapshot, cards []shownCard) {
	c.t.Helper()
	got := c.call(snapshotName, args, answers...)
	cards = got.Cards
	for deadline := time.Now().Add(2 * time.Minute); late.MatchString(got.Text) && time.Now().Before(deadline); {
		got = c.call(snapshotName, args)
	}
	got.is(c.t, verdict{})
	must(c.t, json.Unmarshal(got.JSON, &s))
	equal(c.t, "the text", s.Window+"\noutput_id="+s.OutputID, got.Text)
	return s, cards
}

func (c *client) search(s snapshot, text string) (m matches) {
	c.t.Helper()
	must(c.t, json.Unmarshal(c.expect(verdict{}, searchName, object{"output_id": s.OutputID, "text": text}).JSON, &m))
	return m
}

// elements leaves out the header, and what differs from run to run.
func elements(s snapshot) []string {
	return strings.Split(regexp.MustCompile(` focused| fp=.*`).ReplaceAllString(s.Window, ""), "\n")[1:]
}

func TestADialogIsReadOnceAllowed(t *testing.T) {
	d := desktoptest.Start(t)
	d.Launch("zenity", "--entry", "--title=Draft", "--text=Reply", "--entry-text=lunch at example.com/menu?token=abc")
	c := startOn(t, d)
	c.offers("ui_snapshot", "search_tool_output", "list_apps")
	if !strings.Contains(c.tools[snapshotName].Description, window.Guidance) {
		t.Error("the description lacks the guidance")
	}

	if got := c.expect(refused("approval_denied"), snapshotName, zenity, deny); private.MatchString(got.Text) {
		t.Errorf("a denied read shows the window: %s", got.Text)
	}
	s, cards := c.snapshot(object{"bundle_id": " Linux.Zenity", "window_title": "draft"}, forChat)
	equal(t, "the card", []shownCard{{"Let the agent read the text in a window of this app?\n\nApp: linux.zenity\nWindow: draft\n\n" +
		"Allow for this run permits reading any window of this app" + forThisRun, allChoices}}, cards)
	equal(t, "the window", []string{
		`AXStaticText value="Reply"`,
		`AXTextField label="Reply" value="lunch at example.com/menu" redacted actions=confirm,set`,
		`AXButton label="Cancel" actions=press`,
		`AXButton label="OK" actions=press`,
	}, elements(s))
	equal(t, "matches for the cut query", 0, c.search(s, "token").Total)

	c.expect(refused("app_not_running"), snapshotName, object{"bundle_id": "linux.gedit"}, once)
}

func TestAPasswordIsNeverShown(t *testing.T) {
	d := desktoptest.Start(t)
	d.Launch("zenity", "--entry", "--hide-text", "--text=PIN", "--entry-text=hunter2")
	c := startOn(t, d)
	s, _ := c.snapshot(zenity, forChat)
	equal(t, "the window", []string{
		`AXStaticText value="PIN"`,
		`AXSecureTextField label="PIN" secure actions=confirm`,
		`AXButton label="Cancel" actions=press`,
		`AXButton label="OK" actions=press`,
	}, elements(s))
	for _, trace := range []string{"hunter", "●", "•", "_chars"} {
		equal(t, "matches for "+trace, 0, c.search(s, trace).Total)
	}
}

func TestAStoppedAppIsGivenUpOn(t *testing.T) {
	d := desktoptest.Start(t)
	app := d.Launch("zenity", "--info", "--text=Lunch")
	c := startOn(t, d)

	// It can never answer. Had the gate's own limit ended the call, and not the
	// reader's deadline, the code would be executor_timeout.
	app.Freeze()
	c.expect(refused("app_not_responding"), snapshotName, zenity, forChat)

	app.Thaw()
	s, _ := c.snapshot(zenity)
	equal(t, "matches once it runs again", 1, c.search(s, "lunch").Total)
}

func TestARefusedAppGetsNoCard(t *testing.T) {
	d := desktoptest.Start(t)
	d.Launch(d.Alias("zenity", "keepassxc"), "--info", "--text=hunter2")
	c := startOn(t, d, "-demo", "-refuse", "linux.zenity")
	c.offers(append(messageTools, snapshotName, searchName, listAppsName)...)
	for id, code := range map[string]string{
		"linux.keepassxc":     "refused_app",
		"LINUX.KeePassXC":     "refused_app",
		"linux.zenity":        "refused_app",
		"linux.qterminal":     "refused_app",
		"linux.mate-terminal": "refused_app",
		"linux.terminator":    "refused_app",
		"linux.python3-11":    "refused_not_an_app",
		"keepassxc":           "invalid_bundle_id",
	} {
		c.expect(refused(code), snapshotName, object{"bundle_id": id})
		c.expect(refused(code), snapshotName, object{"bundle_id": " " + id + " "})
	}
}

func TestSearchingWhatWasCut(t *testing.T) {
	const rows = 40
	args := []string{"--forms"}
	for i := range rows {
		args = append(args, fmt.Sprintf("--add-entry=%s row %02d", strings.Repeat("x", 120), i))
	}
	d := desktoptest.Start(t)
	d.Launch("zenity", args...)
	c := startOn(t, d)

	s, _ := c.snapshot(zenity, forChat)
	if notice, _, _ := strings.Cut(s.Window, "\n"); !strings.Contains(notice, searchName) || len(s.Window) > budget {
		t.Fatalf("want a notice and at most %d bytes, got %d:\n%s", budget, len(s.Window), s.Window)
	}
	if found := c.search(s, `LABEL="ok"`); len(found.Lines) != 1 || strings.Contains(s.Window, found.Lines[0]) {
		t.Errorf("want the line of the OK button, which was cut; got %q", found.Lines)
	}
	if all := c.search(s, "AX"); len(all.Lines) == 0 || len(all.Lines) >= all.Total || len(strings.Join(all.Lines, "\n")) > budget {
		t.Errorf("want some lines within the budget, got %d of %d", len(all.Lines), all.Total)
	}

	var newer snapshot
	for range maxOutputs {
		newer, _ = c.snapshot(object{"bundle_id": "linux.zenity", "limit": 1})
	}
	equal(t, "matches in the latest", 1, c.search(newer, "node_limit").Total)
	c.expect(refused("unknown_output"), searchName, object{"output_id": s.OutputID, "text": "row"})
}
