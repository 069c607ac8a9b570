package main

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func TestThePromptOutlivesTheCallThatStartedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers := []error{errors.New("applescript: it was refused"), nil}
		a := &automation{life: t.Context(), services: func(ctx context.Context) ([]string, error) {
			time.Sleep(130 * time.Second)
			err := errors.Join(answers[0], ctx.Err())
			answers = answers[1:]
			return nil, err
		}}
		var got []code
		for range 16 {
			ctx, cancel := context.WithTimeout(t.Context(), describeLimit)
			var c code
			if err := a.check(ctx); err != nil {
				c = refusalFor(err).Code
			}
			cancel()
			if len(got) == 0 || got[len(got)-1] != c {
				got = append(got, c)
			}
		}
		equal(t, "what the calls got", []code{codeAutomationPending, codeAutomationFailed, codeAutomationPending, ""}, got)
		equal(t, "prompts left", 0, len(answers))
	})
}

func TestTheWiringOfAMac(t *testing.T) {
	bed, osascript := testbed.New(t), osascripttest.Install(t)
	bed.Row(messagestest.Row{From: android, Text: "Hi", State: messagestest.State{Service: "SMS"}},
		bed.Chat(messagestest.Chat{Handles: []string{android}, Service: "SMS"}))
	s := &server{log: slog.New(slog.DiscardHandler)}
	defer s.close()
	m := messages{messagesApp: s.openMessages(t.Context(), bed.Path())}

	osascript.Follow(osascripttest.Plan{Asked: osascripttest.Ending{Stderr: osascripttest.Raise("Not authorized", -1743)}})
	_, err := m.describeSend(t.Context(), sendArgs{To: android, Text: words})
	if r := refusalFor(err); r.Code != codeAutomationFailed || !strings.Contains(r.Summary, "System Settings") {
		t.Errorf("without the permission, the card is refused with %s: %s", r.Code, r.Summary)
	}

	osascript.Follow(osascripttest.Plan{})
	must(t, m.mayControl(t.Context()))
	must(t, m.sender(t.Context(), confirm.Message{To: android, Text: words}))
	equal(t, "the account", "SMS", osascript.Sends()[0].Args[1])
}
