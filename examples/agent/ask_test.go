package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/testing/osascripttest"
)

// startWithDialogs starts the demo for a client that cannot ask.
func startWithDialogs(t *testing.T) (*client, *osascripttest.StandIn) {
	osascript := osascripttest.Install(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "")
	return start(t, setup{mute: true, env: os.Environ()}), osascript
}

func hasNoCardFiles(t *testing.T) {
	t.Helper()
	left, err := filepath.Glob(filepath.Join(os.TempDir(), "sendproof-card-*"))
	must(t, err)
	equal(t, "the files that are left", nil, left)
}

func TestOnlyAnAllowedDialogSends(t *testing.T) {
	c, osascript := startWithDialogs(t)
	failsAfterwards := osascripttest.Press("Allow once")
	failsAfterwards.Stderr = "crash"
	for _, no := range []osascripttest.Ending{
		osascripttest.Press("Deny"), osascripttest.Press("OK"), {}, failsAfterwards,
		{Stdout: "button returned:, gave up:true\n"},
		{Stdout: "button returned:Allow once, gave up:true\n"},
		{Stderr: osascripttest.Raise("User canceled. "+words, -128)},
	} {
		osascript.Follow(osascripttest.Plan{Dialog: no})
		equal(t, "what it quotes", "", private.FindString(c.expect(refused("approval_denied"), sendName, to("Mom")).Text))
	}
	c.hasSent(0)

	osascript.Follow(osascripttest.Plan{Dialog: osascripttest.Press("Allow for this run")})
	c.expect(delivered, sendName, to("Mom"))
	dialogs := len(osascript.Calls())
	c.expect(delivered, sendName, object{"to": "Mom", "text": "Under the grant"})
	equal(t, "dialogs", dialogs, len(osascript.Calls()))
	c.expect(refused("approval_denied").after(delivered), sendName, to("Mom")) // a repeat has no such button
	c.hasSent(2)
	hasNoCardFiles(t)
}

func TestADialogsWordsAreData(t *testing.T) {
	c, osascript := startWithDialogs(t)
	osascript.Follow(osascripttest.Plan{Dialog: osascripttest.Press("Allow once")})
	const text = `Lunch" & (do shell script "id") & "`
	c.expect(delivered, sendName, object{"to": "Mom", "text": text})
	c.hasSent(1)

	call := osascript.Calls()[0]
	equal(t, "the card", true, strings.Contains(call.Shown, "Name: Mom\nTo: "+answering+"\nText:\n│ "+text))
	equal(t, "in the script or its arguments", "", private.FindString(call.Stdin+strings.Join(call.Args[2:], " ")))
	equal(t, "the buttons", []string{"Allow once", "Allow for this run"}, call.Args[2:])
	equal(t, "Deny is the default", true, strings.Contains(call.Stdin, `default button "Deny"`))
	equal(t, "the file's mode", os.FileMode(0o600), call.Mode)
}

func TestACardThatADialogCannotShowWhole(t *testing.T) {
	c, osascript := startWithDialogs(t)
	osascript.Follow(osascripttest.Plan{Dialog: osascripttest.Press("Allow once")})
	for _, text := range []string{strings.Repeat("a ", 1000), "a" + strings.Repeat("\n", 40) + "b", strings.Repeat("W", 1000), strings.Repeat("😀", 600)} {
		c.expect(refused("input_too_large_to_approve"), sendName, object{"to": alice, "text": text})
	}
	equal(t, "dialogs", 0, len(osascript.Calls()))
	c.expect(delivered, sendName, object{"to": alice, "text": strings.Repeat("I am running late, so start without me. ", 25)})
}

func TestACardThatIsNotShownTellsNothingOfAPath(t *testing.T) {
	there := filepath.Join(t.TempDir(), "there")
	must(t, os.WriteFile(there, nil, 0o600))
	answersAlike := func(c *client, code string) {
		t.Helper()
		text := strings.Repeat("a ", 1000)
		equal(t, "the answer for a missing file",
			c.expect(refused(code), sendName, object{"to": alice, "text": text, "files": []string{there}}).Text,
			c.expect(refused(code), sendName, object{"to": alice, "text": text, "files": []string{there + "-not"}}).Text)
	}
	answersAlike(start(t, setup{mute: true}), "approval_required")
	c, _ := startWithDialogs(t)
	answersAlike(c, "invalid_tool_input")
}

func TestADialogClosesWhenItsClientHasGone(t *testing.T) {
	for name, leave := range map[string]func(*client, context.CancelFunc){
		"the call is cancelled": func(_ *client, cancel context.CancelFunc) { cancel() },
		"the server is ended":   func(c *client, _ context.CancelFunc) { must(c.t, c.cmd.Process.Signal(os.Interrupt)) },
	} {
		t.Run(name, func(t *testing.T) {
			c, osascript := startWithDialogs(t)
			osascript.Follow(osascripttest.Plan{Dialog: osascripttest.Ending{Hang: true, Stdout: osascripttest.Press("Allow once").Stdout}})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := c.begin(ctx, sendName, to(alice))
			for len(osascript.Calls()) == 0 {
				runtime.Gosched()
			}
			leave(c, cancel)
			t.Log("the call ended with", <-done)
			c.awaitLog("answered tool=send_message result=approval_denied")
			c.hasSent(0)
			hasNoCardFiles(t)
		})
	}
}
