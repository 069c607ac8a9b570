package confirm_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestWhatAnAgentSees(t *testing.T) {
	noon := time.Date(2026, time.January, 15, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		result  confirm.Result
		outcome confirm.Outcome
		json    string // without the summary
		says    []string
	}{
		{confirm.Result{Status: confirm.Delivered, Service: "iMessage", GUID: "G", Checks: 3, Waited: 1000 * ms}, confirm.Succeeded,
			`{"ok":true,"status":"delivered","safe_to_retry":false,"service":"iMessage","guid":"G","checks":3,"waited_ms":1000}`,
			[]string{"was delivered by iMessage."}},
		{confirm.Result{Status: confirm.Sent, AfterError: true, TimedOut: true, SendErr: errors.New("raw")}, confirm.Succeeded,
			`{"ok":true,"status":"sent","safe_to_retry":false,"succeeded_after_error":true,"send_timed_out":true,"checks":0,"waited_ms":0}`,
			[]string{"was sent, but", "after an earlier error", "timed out", "Do not send it again"}},
		{confirm.Result{Status: confirm.NotDelivered, ErrorCode: 22}, confirm.Failed,
			`{"ok":false,"status":"not_delivered","reason":"not_delivered","safe_to_retry":false,"error_code":22,"checks":0,"waited_ms":0}`,
			[]string{"was not delivered", "error 22", "not registered", "only if the person asks"}},
		{confirm.Result{Status: confirm.Unconfirmed, Reason: confirm.Ambiguous, HistoryErr: errors.New("raw")}, confirm.OutcomeUnknown,
			`{"ok":true,"status":"unconfirmed","outcome_unknown":true,"unconfirmed_reason":"ambiguous","safe_to_retry":false,"checks":0,"waited_ms":0}`,
			[]string{"may or may not have gone out", "Do not send it again", "look in Messages first"}},
		{confirm.Result{Status: confirm.Delivered, DeliveredAt: noon, ReadAt: noon.Add(time.Minute)}, confirm.Succeeded,
			`{"ok":true,"status":"delivered","safe_to_retry":false,"delivered_at":"2026-01-15T12:00:00Z","read_at":"2026-01-15T12:01:00Z","checks":0,"waited_ms":0}`,
			[]string{"was delivered. It was read at 2026-01-15 12:01 UTC."}},
		{confirm.Result{Status: confirm.Sent, ReadAt: noon}, confirm.Succeeded,
			`{"ok":true,"status":"sent","safe_to_retry":false,"read_at":"2026-01-15T12:00:00Z","checks":0,"waited_ms":0}`,
			[]string{"was sent. It was read"}},
		{confirm.Result{Status: confirm.Delivered, NoReceipt: true}, confirm.Succeeded,
			`{"ok":true,"status":"delivered","safe_to_retry":false,"no_receipt":true,"checks":0,"waited_ms":0}`,
			[]string{"marked delivered", "Messages recorded no receipt"}},
		{confirm.Result{Status: confirm.NotDelivered, ErrorCode: 22, SMSMayReach: true, Parts: []confirm.Part{{Kind: confirm.FilePart, Index: 1}}}, confirm.Failed,
			`{"ok":false,"status":"not_delivered","reason":"not_delivered","safe_to_retry":false,"error_code":22,"sms_may_reach":true,
				"parts":[{"kind":"file","index":1,"status":""}],"checks":0,"waited_ms":0}`,
			[]string{"An SMS may reach this number, if the person asks"}},
		{confirm.Result{Status: confirm.Unconfirmed, Reason: confirm.HistoryUnreadable, HistoryErr: fs.ErrPermission}, confirm.OutcomeUnknown,
			`{"ok":true,"status":"unconfirmed","outcome_unknown":true,"unconfirmed_reason":"history_unreadable","history_denied":true,"safe_to_retry":false,"checks":0,"waited_ms":0}`,
			[]string{"Full Disk Access to the app that launched"}},
		{confirm.Result{Status: confirm.Sent, Checking: true}, confirm.Succeeded,
			`{"ok":true,"status":"sent","checking":true,"safe_to_retry":false,"checks":0,"waited_ms":0}`,
			[]string{"Still checking"}},
		{confirm.Result{Status: confirm.Cancelled}, confirm.Failed,
			`{"ok":false,"status":"cancelled","reason":"cancelled","safe_to_retry":true,"checks":0,"waited_ms":0}`,
			[]string{"Nothing was sent"}},
		{confirm.Result{Status: confirm.NotSent}, confirm.Failed,
			`{"ok":false,"status":"not_sent","reason":"not_sent","safe_to_retry":true,"checks":0,"waited_ms":0}`,
			[]string{"Nothing was sent"}},
		{confirm.Result{}, confirm.OutcomeUnknown,
			`{"ok":false,"status":"","outcome_unknown":true,"safe_to_retry":false,"checks":0,"waited_ms":0}`,
			[]string{"no result", "Do not send it again"}},
	} {
		var got, want map[string]any
		if err := errors.Join(json.Unmarshal(marshal(t, c.result), &got), json.Unmarshal([]byte(c.json), &want)); err != nil {
			t.Fatal(err)
		}
		summary := c.result.Summary()
		want["summary"] = summary
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.result.Status, diff)
		}
		var back confirm.Result
		if err := json.Unmarshal(marshal(t, c.result), &back); err != nil || !bytes.Equal(marshal(t, back), marshal(t, c.result)) {
			t.Errorf("%s came back as %s, %v", c.json, marshal(t, back), err)
		}
		if got := c.result.Status.Outcome(); got != c.outcome {
			t.Errorf("%s has the outcome %s, want %s", c.result.Status, got, c.outcome)
		}
		for _, words := range c.says {
			if !strings.Contains(summary, words) || strings.Contains(summary, "raw") {
				t.Errorf("summary %q should say %q, and quote no error", summary, words)
			}
		}
	}
}

func TestOtherJSONLeavesAResultAlone(t *testing.T) {
	for data, wantErr := range map[string]bool{`null`: false, `{"status":7}`: true} {
		r := confirm.Result{Status: confirm.Sent}
		if err := json.Unmarshal([]byte(data), &r); (err != nil) != wantErr || r.Status != confirm.Sent {
			t.Errorf("%s gave %q and %v", data, r.Status, err)
		}
	}
}

func TestWhenAnSMSMayReach(t *testing.T) {
	for _, c := range []struct {
		name    string
		message confirm.Message
		state   mt.State
		want    bool
	}{
		{"a number without iMessage", confirm.Message{To: "(202) 555-0101"}, failed, true},
		{"an email address", confirm.Message{To: "2025550101@example.com"}, failed, false},
		{"a group", confirm.Message{Group: "iMessage;+;chat1"}, failed, false},
		{"another error", confirm.Message{To: person}, mt.State{ErrorCode: 4}, false},
		{"it was an SMS", confirm.Message{To: person}, mt.State{Service: "SMS", ErrorCode: 22}, false},
	} {
		c.message.Text = "hi"
		r := newStage(testbed.New(t)).play(c.message, steps(mt.Step{State: c.state}))
		if r.Status != confirm.NotDelivered || strings.Contains(r.Summary(), "An SMS may reach") != c.want {
			t.Errorf("%s: %s", c.name, r.Summary())
		}
	}
}

func TestEachReasonHasItsOwnWords(t *testing.T) {
	summaries := map[string]bool{}
	for _, reason := range []confirm.Reason{confirm.NoMatchingRow, confirm.NotYetSent, confirm.Ambiguous,
		confirm.AmbiguousRecipient, confirm.HistoryUnreadable, confirm.CheckStopped} {
		summaries[confirm.Result{Status: confirm.Unconfirmed, Reason: reason}.Summary()] = true
	}
	if len(summaries) != 6 {
		t.Errorf("six reasons have the summaries %v", summaries)
	}
}

func TestOneLogLineASend(t *testing.T) {
	s := newStage(testbed.New(t))
	var log bytes.Buffer
	s.Checker.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	s.recheck(s.play(hi, mt.Hung()))
	if _, err := s.Checker.Send(t.Context(), confirm.Message{}, s.Send); err == nil {
		t.Error("an empty message was accepted")
	}
	var got []string
	for line := range strings.Lines(log.String()) {
		_, rest, _ := strings.Cut(line, "msg=")
		got = append(got, "msg="+rest)
	}
	want := []string{
		`msg="send checked" status=delivered reason="" timed_out=true after_error=false checks=3 waited=1s` + "\n",
		`msg="send checked" status=not_sent reason="" timed_out=false after_error=false checks=0 waited=0s` + "\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("log (-want +got):\n%s", diff)
	}
}

func TestNothingPrivateLeaks(t *testing.T) {
	s := newStage(testbed.New(t))
	m := confirm.Message{To: person, Text: "secret words", Files: []string{"/secret/secret.png"}}
	script := mt.FileFailed()
	script.Err = fmt.Errorf("cannot send %q to %s", m.Text, m.To)
	r := s.play(m, script)

	var out bytes.Buffer
	for _, h := range []slog.Handler{slog.NewTextHandler(&out, nil), slog.NewJSONHandler(&out, nil)} {
		slog.New(h).Info("", "message", m, "pointer", &m, "result", r, "ticket", r.Ticket)
	}
	fmt.Fprintf(&out, "%s %v %#v", marshal(t, r), r.Ticket, r.Ticket)
	if text := out.String(); strings.Contains(text, "secret") || strings.Contains(text, "5550101") {
		t.Errorf("leaked:\n%s", text)
	}
	if stored := marshal(t, r.Ticket); bytes.Contains(stored, []byte("secret")) {
		t.Errorf("the ticket holds text: %s", stored)
	}
}

func TestALoggedRouteHasNoAddress(t *testing.T) {
	route := confirm.Route{Chat: "SMS;-;" + person, Service: "SMS"}
	if got, want := route.LogValue().String(), "[chat=true service=SMS]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALoggedMessageShowsItsShape(t *testing.T) {
	if got, want := withFiles("hi", "a.png").LogValue().String(), "[group=false text=true files=1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
