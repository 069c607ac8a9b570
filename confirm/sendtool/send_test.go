package sendtool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/confirm/sendtool"
	mt "github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

const (
	once, orChat = "[deny allow_once]", "[deny allow_once allow_chat]"
	plain        = "Send this message?"
	again        = "This is a repeat: the same message may have arrived already. Send it again?"
)

func TestTheCard(t *testing.T) {
	inBothForms(t, func(h *host) {
		h.do("a", toMom, "a delivered")
		h.expectCard(plain, "Name: Rita Vale", "To: "+mom, "Text: "+words, orChat)

		h.T.Setenv("HOME", h.realDir())
		h.T.Setenv("USERPROFILE", h.realDir())
		h.file("menu.pdf")
		h.do("b", sendtool.Input{To: " Family\n", Files: []string{"~/menu.pdf"}, Service: " sms"}, "b delivered")
		h.expectCard(plain, "Name: Family", "Members: Rita Vale, "+dad, "Group: "+family, "Service: SMS",
			"File: "+filepath.Join("DIR", "menu.pdf")+" (4 bytes)", once)
		h.expectSentTo(mom, family)
	})
}

func TestItGoesToTheAddressOnTheCard(t *testing.T) {
	inBothForms(t, func(h *host) {
		h.answer = approval.AllowChat
		h.meanwhile = func() { h.names["Mom"] = confirm.Recipient{Name: "Rita Vale", To: dad} }
		h.do("a", toMom, "a delivered")
		h.cards = nil

		h.do("b", sendtool.Input{To: "+1 415 555 0109", Text: "The grant is for the address"}, "b delivered")
		h.expectCard()
		h.do("c", toMom, "c delivered")
		h.expectCard(plain, "Name: Rita Vale", "To: "+dad, "Text: "+words, orChat)
		h.expectSentTo(mom, "+1 415 555 0109", dad)
	})
}

func TestARepeat(t *testing.T) {
	inBothForms(t, func(h *host) {
		h.answer = approval.AllowChat
		h.Next(mt.Script{Steps: []mt.Step{{}, {After: time.Hour, State: mt.State{Delivered: true}}}}, mt.Failed())
		h.do("a", toMom, "a unconfirmed")
		h.cards, h.answer = nil, approval.AllowOnce

		h.do("b", sendtool.Input{To: "Mom", Text: "running late!"}, "b not_delivered")
		h.expectCard(again,
			"The earlier message: may or may not have gone out: look in Messages before you answer",
			"Name: Rita Vale", "To: "+mom, "Text: running late!", once)

		h.wait(time.Hour)
		h.do("c", toMom, "c delivered")
		h.expectCard("This is a repeat: the same or a similar message may have arrived already. Send it again?",
			"The earlier message: was not delivered, or only in part", "Another one before it: has gone out, or may have",
			"Name: Rita Vale", "To: "+mom, "Text: "+words, once)
	})
}

func TestARepeatWhoseFirstArrivesWhileThePersonDecides(t *testing.T) {
	inBothForms(t, func(h *host) {
		h.Next(mt.Script{Steps: []mt.Step{{After: time.Minute, State: mt.State{Delivered: true}}}})
		h.do("a", toMom, "a unconfirmed")
		h.meanwhile = func() { h.wait(time.Minute) }
		if _, err := call(h, h.send, "b", toMom); !errors.As(err, new(*outbox.RepeatError)) {
			h.T.Errorf("got %v", err)
		}
		h.do("b", toMom, "b not_sent replayed")
		h.expectSentTo(mom)
	})
}

func TestNoGrantCoversARetryInOtherWords(t *testing.T) {
	inBothForms(t, func(h *host) {
		h.answer = approval.AllowChat
		h.Next(mt.Script{})
		h.do("a", toMom, "a unconfirmed")
		h.cards, h.answer = nil, approval.Deny

		reworded := sendtool.Input{To: mom, Text: "I will be late"}
		if _, err := call(h, h.send, "b", reworded); !errors.Is(err, approval.ErrApprovalDenied) {
			h.T.Errorf("got %v", err)
		}
		h.expectCard(plain, "Why you are asked: an earlier message to this recipient is unconfirmed and may have gone out: "+
			"look in Messages, in case this one says the same in other words", "To: "+mom, "Text: I will be late", once)

		h.wait(24 * time.Hour) // on the stand-in's clock, which the grant does not go by
		h.do("c", reworded, "c delivered")
		h.expectCard()
	})
}

func TestARetryGetsTheEntry(t *testing.T) {
	inBothForms(t, func(h *host) {
		h.Next(mt.Script{Steps: []mt.Step{{After: time.Minute, State: mt.State{Delivered: true}}}})
		h.do("a", toMom, "a unconfirmed")
		h.cards = nil
		h.close()
		h.Must(h.open(h.dir()))
		h.wait(time.Minute)
		delete(h.names, "Mom")
		h.do("a", toMom, "a delivered replayed")

		_, err := call(h, h.send, "a", sendtool.Input{To: mom, Text: words})
		if !errors.Is(err, approval.ErrInvocationReplayed) || !strings.Contains(err.Error(), "other input") {
			h.T.Errorf("got %v", err)
		}
		h.expectCard()
		h.expectSentTo(mom)
	})
}

func TestARetryWithoutAnEntry(t *testing.T) {
	h := newHost(t)
	for run, want := range map[approval.EarlierRun]string{
		{State: approval.Failed}: "not_sent", {State: approval.OutcomeUnknown}: "not_sent",
		{State: approval.Dispatched}: "unconfirmed", // it may yet get one
		// It had one, which was deleted:
		{State: approval.Succeeded, Answered: true}:      "unconfirmed",
		{State: approval.Failed, Answered: true}:         "unconfirmed",
		{State: approval.OutcomeUnknown, Answered: true}: "unconfirmed",
	} {
		c := approval.Call{ID: "a", Earlier: run}
		alone, err := h.tools.Send().Replay(t.Context(), c, toMom)
		h.Must(err)
		batch, err := h.tools.Batch().Replay(t.Context(), c, sendtool.BatchInput{Messages: []sendtool.Input{toMom}})
		h.Must(err)
		h.equal(fmt.Sprint("after ", run), []string{"a " + want + " replayed", "a/0 " + want + " replayed"},
			[]string{tell(alone), tell(batch.Entries[0])})
	}
}

func TestARetryNeverGetsAnotherMessagesEntry(t *testing.T) {
	h := newHost(t)
	for _, id := range []string{"a", "b/1"} {
		_, err := h.tools.Outbox.Send(t.Context(), outbox.Request{ID: id, Message: confirm.Message{To: dad, Text: id}})
		h.Must(err)
	}
	for try := range 2 {
		e, alone := call(h, h.send, "a", toMom)
		r, inBatch := call(h, h.batch, "b", sendtool.BatchInput{Messages: toMany(2)})
		if !errors.Is(alone, receipt.ErrConflict) || !errors.Is(inBatch, receipt.ErrConflict) || e.Result.Status == confirm.Delivered || r.Entries != nil {
			t.Errorf("try %d: got %v, %v, and %v, %v", try, e, alone, r, inBatch)
		}
	}
	h.expectSentTo(dad, dad)
}

func TestARetryAfterTheNameHasMovedToAnotherAddress(t *testing.T) {
	inBothForms(t, func(h *host) {
		h.Next(mt.Script{})
		h.do("a", toMom, "a unconfirmed")
		h.names["Mom"] = confirm.Recipient{Name: "Rita Vale", To: momByEmail}
		h.doAll("b", []sendtool.Input{toMom}, "a unconfirmed replayed")
		h.doAll("b", []sendtool.Input{toMom}, "a unconfirmed replayed")
		h.expectSentTo(mom)
		h.cards = nil

		h.do("c", toMom, "c delivered")
		h.expectCard(again, "The earlier message: may or may not have gone out: look in Messages before you answer",
			"Name: Rita Vale", "To: "+momByEmail, "Text: "+words, once)
		h.do("d", sendtool.Input{To: "Mom", Text: "I will be late"}, "d delivered")
		if got := h.cards[0].Action.Preview[0].Label; got != "Why you are asked" {
			h.T.Errorf("in other words, the card begins with %q", got)
		}
	})
}

func TestARepeatOfAPart(t *testing.T) {
	h := newHost(t)
	menu := []string{h.file("menu.pdf")}
	h.do("a", sendtool.Input{To: "Mom", Files: menu}, "a delivered")
	h.cards = nil
	withWords := sendtool.Input{To: "Mom", Text: words, Files: menu}
	_, err := call(h, h.batch, "b", sendtool.BatchInput{Messages: append(toMany(1), withWords)})
	if !errors.Is(err, approval.ErrPolicyDenied) || !strings.Contains(err.Error(), "messages[1] shares") {
		t.Errorf("in a batch: got %v", err)
	}
	h.expectCard()
	h.do("c", withWords, "c delivered")
	if got := h.cards[0].Action.Question; !strings.Contains(got, "a part of it") {
		t.Errorf("the card asks %q", got)
	}
	h.expectSentTo(mom, mom)
}

func TestNullIsLeftOut(t *testing.T) {
	h := newHost(t)
	input := `{"to": "Mom", "group": null, "text": "hi", "files": null, "service": null}`
	_, alone := h.send.Ask(t.Context(), approval.Call{Chat: "other", Input: []byte(input)})
	_, inBatch := h.batch.Ask(t.Context(), approval.Call{Chat: "other", Input: []byte(`{"messages": [` + input + `]}`)})
	h.Must(errors.Join(alone, inBatch))
}

func TestWhatCannotWorkGetsNoCard(t *testing.T) {
	h := newHost(t)
	h.names["Junk"] = confirm.Recipient{Name: "Junk", To: "Junk"}
	h.names["Both"] = confirm.Recipient{To: mom, Group: family}
	for says, in := range map[string]sendtool.Input{
		"no recipient":           {To: " ", Text: words},
		"not both":               {To: mom, Group: family, Text: words},
		"a group's name as to":   {Group: "Family", Text: words},
		"give it text or a file": {To: "Mom", Text: " "},
		"service is unknown":     {To: "Mom", Text: words, Service: "pigeon"},
		errUnknown.Error():       {To: "Rumpelstiltskin", Text: words},
		"is no address":          {To: "Junk", Text: words},
		"the Directory did not":  {To: "Both", Text: words},
	} {
		_, err := call(h, h.send, "a", in)
		if !errors.Is(err, approval.ErrPolicyDenied) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "Rumpel") {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	h.expectCard()
	h.expectSentTo()
}

func TestARefusalDoesNotTellWhetherAPathExists(t *testing.T) {
	h := newHost(t)
	there, missing, long := h.file("there"), filepath.Join(h.dir(), "missing"), strings.Repeat("x", 5000)
	wordings := map[string]bool{}
	for _, c := range []struct {
		in    sendtool.Input
		cause error
	}{
		{sendtool.Input{To: "Nobody", Files: []string{there}}, errUnknown},
		{sendtool.Input{To: "Nobody", Files: []string{missing}}, errUnknown},
		{sendtool.Input{To: "Mom", Files: []string{there, missing}}, fs.ErrNotExist},
		{sendtool.Input{To: "Mom", Files: []string{h.dir()}}, approval.ErrPolicyDenied},
		{sendtool.Input{To: "Mom", Files: []string{there}, Text: long}, approval.ErrInputTooLargeToApprove},
		{sendtool.Input{To: "Mom", Files: []string{missing}, Text: long}, fs.ErrNotExist},
	} {
		_, alone := call(h, h.send, "a", c.in)
		_, inBatch := call(h, h.batch, "a", sendtool.BatchInput{Messages: []sendtool.Input{{To: dad, Text: words}, c.in}})
		for _, err := range []error{alone, inBatch} {
			if wordings[fmt.Sprint(err)] = true; !errors.Is(err, c.cause) || !errors.Is(err, sendtool.ErrUndisclosed) {
				t.Errorf("%v does not wrap %v", err, c.cause)
			}
		}
	}
	if len(wordings) != 1 {
		t.Errorf("the refusals differ: %v", wordings)
	}
	h.expectCard()
}

func TestNorDoesARefusalWhereNobodyCanBeAsked(t *testing.T) {
	h := newHost(t)
	refusal := func(path string) error {
		input, err := json.Marshal(sendtool.Input{To: "Mom", Files: []string{path}})
		h.Must(err)
		_, err = h.send.Do(t.Context(), approval.Call{Chat: "unwatched", Input: input})
		return err
	}
	there, missing := refusal(h.file("there")), refusal(filepath.Join(h.dir(), "missing"))
	if !errors.Is(there, approval.ErrApprovalRequired) || there.Error() != missing.Error() || !errors.Is(missing, fs.ErrNotExist) {
		t.Errorf("got %v, and %v", there, missing)
	}
}

func TestWithARouter(t *testing.T) {
	h := newHost(t)
	h.tools.Router = h.Reader
	h.Row(mt.Row{From: mom, Text: "Hi", State: mt.State{Service: "SMS"}}, h.Chat(mt.Chat{Handles: []string{mom}, Service: "SMS"}))
	alone, err := h.tools.Send().Describe(toMom)
	h.Must(err)
	both, err := h.tools.Batch().Describe(sendtool.BatchInput{Messages: []sendtool.Input{toMom, {To: dad, Text: words}}})
	h.Must(err)
	h.equal("the services", []string{"SMS, chosen from earlier messages to this number", "Rita Vale, " + mom + ", by SMS", dad},
		[]string{alone.Preview[0].Value, both.Preview[0].Value, both.Preview[2].Value})

	h.Direct("+494155550109")
	if _, err := h.tools.Send().Describe(sendtool.Input{To: "4155550109", Text: words}); !errors.Is(err, confirm.ErrAmbiguousRecipient) {
		t.Errorf("a number that matches two: got %v", err)
	}
}

func TestWithoutADirectory(t *testing.T) {
	h := newHost(t)
	describe := sendtool.Tools{Outbox: h.tools.Outbox}.Send().Describe
	for _, c := range []struct {
		in   sendtool.Input
		want string
	}{
		{sendtool.Input{To: mom}, mom}, {sendtool.Input{To: family}, family}, {sendtool.Input{Group: family}, family}, {toMom, ""},
	} {
		c.in.Text = words
		if a, err := describe(c.in); a.Resource != c.want || (err == nil) != (c.want != "") {
			t.Errorf("got %q, %v; want %q", a.Resource, err, c.want)
		}
	}
	if _, err := (sendtool.Tools{}).Send().Describe(toMom); err == nil || !strings.Contains(err.Error(), "Tools.Outbox") {
		t.Errorf("got %v", err)
	}
}

func TestRunNeedsAnApproval(t *testing.T) {
	h := newHost(t)
	in := sendtool.Input{To: mom, Text: words}
	_, alone := h.tools.Send().Run(t.Context(), approval.Call{ID: "a"}, in)
	_, inBatch := h.tools.Batch().Run(t.Context(), approval.Call{ID: "a"}, sendtool.BatchInput{Messages: []sendtool.Input{in}})
	if alone == nil || inBatch == nil {
		t.Errorf("got %v and %v", alone, inBatch)
	}
	h.expectSentTo()
}

func TestASendEndsBeforeTheGateGivesUp(t *testing.T) {
	h := newHost(t)
	box, err := outbox.New(t.Context(), h.store, h.Checker, func(ctx context.Context, _ confirm.Message) error {
		if deadline, _ := ctx.Deadline(); time.Until(deadline) > 100*time.Second {
			t.Errorf("the sender has %v", time.Until(deadline))
		}
		return confirm.ErrNotSent
	}, outbox.Options{})
	h.Must(err)
	tool := sendtool.Tools{Outbox: box}.Send()
	tool.Name = "other"
	gate, err := approval.Register(h.broker, tool)
	h.Must(err)
	if e, err := call(h, gate, "a", sendtool.Input{To: mom, Text: words}); !e.Result.SafeToRetry() || !errors.Is(err, confirm.ErrNotSent) {
		t.Errorf("got %v, %v", e, err)
	}
}

func TestAnInputPrintsNoContent(t *testing.T) {
	in := sendtool.Input{To: "Mom", Text: words, Files: []string{"menu.pdf"}}
	if got := fmt.Sprint(sendtool.BatchInput{Messages: []sendtool.Input{in}}); got != "{[[group=false text=true files=1]]}" {
		t.Errorf("got %s", got)
	}
	var log strings.Builder
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "alone", in, "batch", sendtool.BatchInput{Messages: []sendtool.Input{in}})
	if got := log.String(); strings.Contains(got, words) || strings.Contains(got, "Mom") || !strings.Contains(got, `"messages":1`) {
		t.Errorf("got %s", got)
	}
}
