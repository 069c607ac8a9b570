package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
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
		name string
		args object
		want verdict
		says string
	}{
		{"delivered", to(alice), delivered, "was delivered by iMessage"},
		{"anyone else", to("sam@example.com"), delivered, "was delivered"},
		{"a group", object{"group": bookClub, "text": words}, delivered, "was delivered"},
		{"a file, by SMS", object{"to": alice, "files": []string{newFile(t, "lunch.pdf")}, "service": "SMS"}, delivered, `"kind":"file"`},
		{"sent, in another spelling", to("(415) 555-0102"), sentOnly, "may be offline"},
		{"not delivered", to("+14155550103"), verdict{Status: "not_delivered"}, `"error_code":22`},
		{"a fall back to SMS", to("+14155550104"), sentOnly, `"succeeded_after_error":true`},
		{"a timeout", to("+14155550105"), delivered, `"send_timed_out":true`},
		{"unconfirmed", to(silent), noRow, "Do not send it again"},
		{"not sent", to(refusing), verdict{IsError: true, Status: "not_sent", SafeToRetry: true}, "the demo refuses"},
	} {
		got := c.expect(tc.want, sendName, tc.args, once)
		if !strings.Contains(got.Text, tc.says) {
			t.Errorf("%s: want %s in %s", tc.name, tc.says, got.Text)
		}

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
	c.addChat(messagestest.Chat{Handles: []string{"Mom"}, Service: "SMS"})
	for _, tc := range []struct{ name, args, code string }{
		{"a number that matches two", `{"to":"4155550199","text":"a"}`, "ambiguous_recipient"},
		{"nothing", `{}`, invalid},
		{"no object", `[1]`, invalid},
		{"an unknown name", `{"to":"Alice","text":"a"}`, "unknown_name"},
		{"the start of a name", `{"to":"Al","text":"a"}`, "unknown_name"},
		{"two people's name", `{"to":"Alex","text":"a"}`, "ambiguous_recipient"},
		{"a person and a chat", `{"to":"Mom","chat":"iMessage;+;chat100","text":"a"}`, invalid},
		{"an unknown chat", `{"chat":"iMessage;-;+14155550177","text":"a"}`, "no_chat"},
		{"a firm that has a person's name", `{"chat":"SMS;-;Mom","text":"a"}`, invalid},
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
	c.hasSent(0)
}

func TestARefusalSpeaksOfTheToolsArguments(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	menu := newFile(t, "menu.pdf")
	for _, tc := range []struct {
		name       string
		args       object
		code, says string
	}{
		{"no recipient", object{"text": "a"}, invalid, "Give exactly one of to, group and chat."},
		{"no content", object{"to": alice, "text": nil}, invalid, "give it text or a file"},
		{"an ambiguous name", object{"to": "alex", "text": "a"}, "ambiguous_recipient", "2 choices"},
		{"a wrong type", object{"to": alice, "text": 7}, invalid, "The input.text has the wrong type."},
		{"a null file", object{"to": alice, "files": []any{nil}}, invalid, "The input.files[] is null."},
		{"an unknown key", object{"to": alice, "body": nil}, invalid, `The input has a key that is not one of ["chat" "files"`},
		{"one name twice", object{"to": alice, "files": []string{menu, menu}}, invalid, "end in the same name"},
		{"an unknown service", object{"to": alice, "text": "a", "service": "WhatsApp"}, invalid, "choose iMessage, SMS or RCS"},
		{"the same for a group", object{"group": bookClub, "text": "a", "service": "fax"}, invalid, "the service is unknown"},
		{"a group's name", object{"group": "Family", "text": "a"}, invalid, "give a group's name as to"},
		{"an unknown group", object{"group": "iMessage;+;chat9", "text": "a"}, "no_chat", "There is no such conversation."},
	} {
		if got := c.expect(refused(tc.code), sendName, tc.args); !strings.Contains(got.Summary, tc.says) {
			t.Errorf("%s: got %q, want %q", tc.name, got.Summary, tc.says)
		}
	}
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
	equal(t, "the entries", nil, c.column("outbox.db", "SELECT id FROM sendproof_outbox"))
}

// These errors take two minutes or a bug, so the built server cannot show them.
func TestAnErrorAfterDispatchIsUnconfirmed(t *testing.T) {
	for _, err := range []error{&approval.Error{Code: approval.ErrExecutorTimeout}, errors.New("the tool panicked")} {
		res, err := resultOf(replyToSendError(err))
		must(t, err)
		got := verdict{IsError: res.IsError}
		must(t, convert(res.StructuredContent, &got))
		equal(t, "the verdict", verdict{OK: true, Status: "unconfirmed", Reason: "check_stopped", OutcomeUnknown: true}, got)
	}
}

func TestARefusalDoesNotTellWhetherAPathExists(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	menu, long := newFile(t, "menu.pdf"), strings.Repeat("a", 5000)
	results := map[string]bool{}
	for _, args := range []object{
		{"to": alice, "files": []string{menu + "x"}},
		{"to": alice, "files": []string{t.TempDir()}},
		{"to": alice, "files": []string{os.DevNull}},
		{"to": alice, "files": []string{menu}, "text": long},
		{"to": alice, "files": []string{menu + "x"}, "text": long},
		{"to": "Alex", "files": []string{menu}},
		{"to": "Nobody", "files": []string{menu}},
		{"group": "iMessage;+;chat9", "files": []string{menu}},
	} {
		results[c.expect(refused(invalid), sendName, args).Text] = true
	}
	equal(t, "different results", 1, len(results))
}

func TestSendingToANameOrAChat(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	sent := c.expect(delivered, sendName, to(" mom"), forChat)
	sent.has(t, `"name":"Mom","to":"`+answering+`"`)
	equal(t, "the card has both", true, strings.Contains(sent.Cards[0].Text, "Name: Mom\nTo: "+answering))

	c.expect(delivered, sendName, object{"chat": "iMessage;-;" + answering, "text": "The grant is for her address"})
	c.expect(delivered, sendName, to("Alex Kim"), once).has(t, "+14155550111")
	c.expect(delivered, sendName, object{"chat": bookClub, "text": "one"}, forChat).has(t, `"name":"Book club"`)
	c.expect(delivered, sendName, object{"to": "book club", "text": "two"}).has(t, bookClub)
	c.hasSent(5)
}

func TestABatch(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	first := c.expect(delivered, sendName, to(alice), forChat)
	batch := func(messages ...object) object { return object{"messages": append([]object{}, messages...)} }
	c.expect(refused("ambiguous_recipient"), batchName, batch(to("Mom"), to("Alex"))).has(t, "messages[1]")
	c.expect(refused(invalid), batchName, batch(to("Mom"), to(answering)))
	c.expect(refused(invalid), batchName, batch())
	c.expect(refused("approval_denied"), batchName, batch(object{"to": alice, "text": "No grant covers it"}), deny)
	c.hasSent(1)

	got := c.call(batchName, batch(to("Mom"), to(alice), to(refusing), object{"chat": bookClub, "text": words, "to": nil}), once)
	var result struct {
		Entries []struct{ ID, Name, Status string }
	}
	must(t, json.Unmarshal(got.JSON, &result))
	var entries []string
	for _, e := range result.Entries {
		entries = append(entries, strings.TrimSpace(e.Name+" "+e.Status))
	}
	equal(t, "the entries", []string{"Mom delivered", "delivered", "not_sent", "Book club delivered"}, entries)
	equal(t, "the repeat's entry", first.ID, result.Entries[1].ID)
	got.has(t, "2 of 4", "This call did not send it", "the demo refuses")
	got.is(t, verdict{})
	c.hasSent(3)
	equal(t, "the replies", []string{"like", "See you there!"}, c.waitForReply(object{"id": result.Entries[0].ID}, once).said())
}

func TestNullIsTheSameAsLeftOut(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	sent := c.expect(delivered, sendName, object{"to": alice, "group": nil, "text": words, "files": nil, "service": nil}, once)
	c.expect(verdict{}, listChatsName, json.RawMessage("null"), once)
	for name, args := range map[string]object{
		statusName: {"id": sent.ID}, waitName: {"id": sent.ID}, readHistoryName: {"group": bookClub}, listChatsName: {}, searchMessagesName: {},
	} {
		var schema struct{ Properties object }
		must(t, convert(c.tools[name].InputSchema, &schema))
		for key := range schema.Properties {
			if args[key] == nil {
				args[key] = json.RawMessage("null")
			}
		}
		c.lineUp(once)
		if got := c.do(&mcp.CallToolParams{Name: name, Arguments: args}); got.Verdict.IsError {
			t.Errorf("%s: %s", name, got.Text)
		}
	}
}
