package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader/messagestest"
)

const (
	alice     = "+14155550101"
	offline   = "+14155550102"
	silent    = "+14155550106"
	refusing  = "+14155550107"
	hanging   = "+14155550108"
	answering = "+14155550109"
	android   = "+14155550110"
	bookClub  = "iMessage;+;chat100"

	words   = "Lunch at noon?"
	invalid = "invalid_tool_input"
)

var sentOnly = verdict{OK: true, Status: "sent"}

var noRow = verdict{OK: true, Status: "unconfirmed", Reason: "no_matching_row", OutcomeUnknown: true}

func to(recipient string) object { return object{"to": recipient, "text": words} }

func TestEachStatus(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	for _, tc := range []struct {
		name   string
		args   object
		want   verdict
		says   string
		ledger string
	}{
		{"delivered", to(alice), delivered, "was delivered by iMessage", "succeeded"},
		{"anyone else", to("sam@example.com"), delivered, "was delivered", "succeeded"},
		{"a group", object{"group": bookClub, "text": words}, delivered, "was delivered", "succeeded"},
		{"a file, by SMS", object{"to": alice, "files": []string{newFile(t, "lunch.pdf")}, "service": "SMS"}, delivered, `"kind":"file"`, "succeeded"},
		{"sent, in another spelling", to("(415) 555-0102"), sentOnly, "may be offline", "succeeded"},
		{"not delivered", to("+14155550103"), verdict{Status: "not_delivered"}, `"error_code":22`, "failed executor_reported_failure"},
		{"a fall back to SMS", to("+14155550104"), sentOnly, `"succeeded_after_error":true`, "succeeded"},
		{"a timeout", to("+14155550105"), delivered, `"send_timed_out":true`, "succeeded"},
		{"unconfirmed", to(silent), noRow, "Do not send it again", "outcome_unknown executor_reported_outcome_unknown"},
		{"not sent", to(refusing), verdict{IsError: true, Status: "not_sent", SafeToRetry: true}, "the demo refuses", "failed executor_reported_failure"},
	} {
		got := c.expect(tc.want, sendName, tc.args, once)
		if !strings.Contains(got.Text, tc.says) {
			t.Errorf("%s: want %s in %s", tc.name, tc.says, got.Text)
		}
		sends := c.sends()
		equal(t, tc.name+": the ledger", tc.ledger, sends[len(sends)-1])

		tc.want.IsError = false // the look-up itself has worked
		c.expect(tc.want, statusName, object{"id": got.ID})
	}
}

func TestARepeatAlwaysAsks(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := start(t, setup{protocol: protocol})
		c.expect(delivered, sendName, to(alice), forChat)

		got := c.expect(refused("approval_denied").after(delivered), sendName, to(alice), deny)
		equal(t, "the card", []shownCard{{
			Text: "This is a repeat: the same message may have arrived already. Send it again?\n\n" +
				"The earlier message: was delivered\nTo: " + alice + "\nText:\n│ " + words,
			Choices: []string{"deny", "allow_once"},
		}}, got.Cards)
		c.hasSent(1)

		c.expect(delivered, sendName, to(alice), once)
		c.hasSent(2)

		got = c.expect(refused("approval_denied").after(delivered), sendName, to("(415) 555-0101"), deny)
		equal(t, "another spelling is called a repeat", true, strings.Contains(got.Cards[0].Text, "repeat"))
		c.hasSent(2)
	})
}

func TestARepeatOfAnUnconfirmedSend(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(noRow, sendName, to(silent), forChat)
	got := c.expect(refused("approval_denied").after(noRow), sendName, to(silent), deny)
	if card := got.Cards[0].Text; !strings.Contains(card, "may or may not have gone out") {
		t.Errorf("the card hides the doubt:\n%s", card)
	}
}

func TestARepeatThatFailsIsNotSafeToRetry(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.sendBehindItsBack(t.Context(), confirm.Message{To: refusing, Text: words})
	c.expect(refused("failed").after(delivered), sendName, to(refusing), once)
	c.hasSent(1)
}

func TestRefusedBeforeAnyCard(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.addChat(messagestest.Chat{Handles: []string{"+14155550199"}})
	c.addChat(messagestest.Chat{Handles: []string{"+494155550199"}})
	for _, tc := range []struct{ name, args, code string }{
		{"a number that matches two", `{"to":"4155550199","text":"a"}`, "ambiguous_recipient"},
		{"nothing", `{}`, invalid},
		{"no object", `[1]`, invalid},
		{"a name", `{"to":"Alice","text":"a"}`, invalid},
		{"no content", `{"to":"+14155550101"}`, invalid},
		{"a person and a group", `{"to":"+14155550101","group":"iMessage;+;chat100","text":"a"}`, invalid},
		{"a wrong type", `{"to":"+14155550101","text":7}`, invalid},
		{"a key in the wrong case", `{"to":"+14155550101","TO":"+14155550102","text":"a"}`, invalid},
		{"a repeated key", `{"to":"+14155550101","to":"+14155550102","text":"a"}`, invalid},
		{"its own approval", `{"to":"+14155550101","text":"a","decision":"allow_once"}`, invalid},
		{"its own repeat", `{"to":"+14155550101","text":"a","repeats":"1"}`, invalid},
		{"its own facts", `{"to":"+14155550101","text":"a","facts":{"repeats":"1"}}`, invalid},
		{"more than a card can show", `{"to":"+14155550101","text":"` + strings.Repeat("a", 4097) + `"}`, "input_too_large_to_approve"},
	} {
		got := c.expect(refused(tc.code), sendName, json.RawMessage(tc.args))
		if leak := private.FindString(got.Text); leak != "" && tc.code != invalid {
			t.Errorf("%s: the refusal holds %q", tc.name, leak)
		}
	}
	equal(t, "the ledger", nil, c.sends())
	c.hasSent(0)
}

func TestARefusalSpeaksOfTheToolsArguments(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	menu, folder := newFile(t, "menu.pdf"), t.TempDir()
	for _, tc := range []struct {
		name       string
		args       object
		code, says string
	}{
		{"no recipient", object{"text": "a"}, invalid, "Give either to or group."},
		{"no content", object{"to": alice, "text": nil}, invalid, "Give text, files or both."},
		{"a name", object{"to": "Alice", "text": "a"}, invalid, "The recipient is no address: expected one phone number"},
		{"a wrong type", object{"to": alice, "text": 7}, invalid, "The argument text has the wrong type."},
		{"a null file", object{"to": alice, "files": []any{nil}}, invalid, "The argument files[] is null."},
		{"an unknown key", object{"to": alice, "body": nil}, invalid, `The input has a key that is not one of ["files" "group"`},
		{"a missing file", object{"to": alice, "files": []string{menu, menu + "x"}}, invalid, "The path in files[1] does not exist"},
		{"a folder", object{"to": alice, "files": []string{folder}}, invalid, "The path in files[0] is a folder"},
		{"a device", object{"to": alice, "files": []string{os.DevNull}}, invalid, "The path in files[0] "},
		{"one name twice", object{"to": alice, "files": []string{menu, menu}}, invalid, "The paths in files[0] and files[1] end in the same name"},
		{"an unknown service", object{"to": alice, "text": "a", "service": "WhatsApp"}, invalid, "The service is unknown: choose iMessage, SMS or RCS"},
		{"the same for a group", object{"group": bookClub, "text": "a", "service": "fax"}, invalid, "The service is unknown"},
		{"a group's name", object{"group": "Family", "text": "a"}, invalid, "The group is not a group chat's guid"},
		{"an unknown group", object{"group": "iMessage;+;chat9", "text": "a"}, "no_chat", "There is no such conversation."},
	} {
		if got := c.expect(refused(tc.code), sendName, tc.args); !strings.HasPrefix(got.Summary, tc.says) {
			t.Errorf("%s: got %q, want %q", tc.name, got.Summary, tc.says)
		}
	}
	equal(t, "the ledger", nil, c.sends())
	c.hasSent(0)
}

func TestASendIsRouted(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	failed := c.expect(verdict{Status: "not_delivered"}, sendName, to(android), once) // after 22 s, so it takes patience
	equal(t, "it suggests an SMS", true, strings.Contains(failed.Text, `"sms_may_reach":true`))

	again := c.expect(sentOnly, sendName, to(android), once)
	equal(t, "the card names the service", true, strings.Contains(again.Cards[0].Text, "Service: SMS, chosen from"))
	equal(t, "the services", []string{"iMessage", "SMS"}, c.column("chat.db", "SELECT service FROM message WHERE is_from_me ORDER BY ROWID"))
}

func TestPathsMayBeginWithATilde(t *testing.T) {
	t.Parallel()
	home := filepath.Dir(newFile(t, "menu.pdf"))
	c := start(t, setup{state: filepath.Join(home, "state"), flags: []string{"-demo", "-state=~/state"}, env: []string{"HOME=" + home, "USERPROFILE=" + home}})
	c.expect(delivered, sendName, object{"to": alice, "files": []string{"~/menu.pdf"}}, once)
	c.hasSent(1)
}

func TestNothingIsSentThatCouldNotBeChecked(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	if err := os.Rename(c.file("chat.db"), c.file("moved.db")); err != nil {
		t.Skip("this system cannot move an open file:", err)
	}
	c.expect(refused("store_not_found"), sendName, to(alice))
	equal(t, "the ledger", nil, c.sends())
}

// These errors take two minutes or a bug, so the built server cannot show them.
func TestAnErrorAfterDispatchIsUnconfirmed(t *testing.T) {
	for _, err := range []error{&approval.Error{Code: approval.ErrExecutorTimeout}, errors.New("the tool panicked")} {
		res, err := resultOf(messages{}.sendFailed(context.Background(), sendArgs{To: alice, Text: words}, err))
		must(t, err)
		got := verdict{IsError: res.IsError}
		must(t, convert(res.StructuredContent, &got))
		equal(t, "the verdict", verdict{OK: true, Status: "unconfirmed", Reason: "check_stopped", OutcomeUnknown: true}, got)
	}
}

func TestAReportAgreesWithTheLibrarysJSON(t *testing.T) {
	for _, r := range []confirm.Result{
		{Status: confirm.Delivered, Service: "SMS", GUID: "g", AfterError: true, TimedOut: true},
		{Status: confirm.Delivered, DeliveredAt: time.Unix(1, 0), ReadAt: time.Unix(2, 0)},
		{Status: confirm.Delivered, NoReceipt: true},
		{Status: confirm.NotDelivered, SMSMayReach: true},
		{Status: confirm.Sent},
		{Status: confirm.NotDelivered, ErrorCode: 25, Parts: []confirm.Part{{Kind: confirm.FilePart, Status: confirm.NotDelivered}}},
		{Status: confirm.Unconfirmed, Reason: confirm.Ambiguous},
		{Status: confirm.Cancelled},
		{Status: confirm.NotSent},
	} {
		entry := outbox.Entry{ID: "1", Result: r}
		var want, got object
		must(t, convert(entry, &want))
		must(t, convert(reportOf(entry), &got))
		for _, noUseToAModel := range []string{"replayed", "change", "reason", "checks", "waited_ms"} {
			delete(want, noUseToAModel)
		}
		equal(t, string(r.Status), want, got)
	}
}
