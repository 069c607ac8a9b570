package applescript

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestEachRecipientIsReachedTheRightWay(t *testing.T) {
	b, osascript := testbed.New(t), osascripttest.Install(t)
	for address, service := range map[string]string{"+12025550101": "iMessage", "+12025550102": "SMS", "+12025550103": "RCS"} {
		b.Row(mt.Row{Text: "hello", From: address, State: mt.State{Service: service}}, b.Chat(mt.Chat{Handles: []string{address}, Service: service}))
	}
	b.Row(mt.Row{Text: "hello", State: mt.State{Service: "SMS"}}, b.Chat(mt.Chat{Group: "SMS;+;chat1"}))

	for _, c := range []struct {
		name     string
		m        confirm.Message
		unloaded bool
		args     []string // the account, the address and the first chat
		service  string   // as the check finds it
	}{
		{"iMessage", confirm.Message{To: "+12025550101"}, false, []string{"iMessage", "+12025550101", "iMessage;-;+12025550101"}, "iMessage"},
		{"SMS", confirm.Message{To: "+12025550102"}, false, []string{"SMS", "+12025550102", "SMS;-;+12025550102"}, "SMS"},
		{"SMS, typed nationally", confirm.Message{To: "(202) 555-0102"}, false, []string{"SMS", "2025550102"}, "SMS"},
		{"RCS", confirm.Message{To: "+12025550103"}, false, []string{"SMS", "+12025550103", "RCS;-;+12025550103"}, "RCS"},
		{"RCS, not loaded", confirm.Message{To: "+12025550103"}, true, []string{"SMS", "+12025550103", "RCS;-;+12025550103"}, "SMS"},
		{"a named service", confirm.Message{To: "+12025550101", Service: "SMS"}, false, []string{"SMS", "+12025550101"}, "SMS"},
		{"a stranger", confirm.Message{To: "+12025550104"}, false, []string{"iMessage", "+12025550104"}, "iMessage"},
		{"a trunk zero", confirm.Message{To: "+49 0171 1234567"}, false, []string{"iMessage", "+491711234567"}, "iMessage"},
		{"after a long code", confirm.Message{To: "+353 085 012 3456"}, false, []string{"iMessage", "+353850123456"}, "iMessage"},
		{"a zero that counts", confirm.Message{To: "+39 06 1234 5678"}, false, []string{"iMessage", "+390612345678"}, "iMessage"},
		{"a group", confirm.Message{Group: "any;+;chat1"}, false, []string{"none", "", "SMS;+;chat1"}, "iMessage"},
	} {
		osascript.Follow(osascripttest.Plan{History: filepath.Dir(b.Path()), Now: b.Now(), Steps: mt.Offline().Steps, Unloaded: c.unloaded})
		c.m.Text = c.name
		r, err := b.Checker.Send(t.Context(), c.m, Sender{Router: b.Reader}.Send)
		must(t, err)
		sends := osascript.Sends()
		last := sends[len(sends)-1]
		got := append([]string{last.Args[1], last.Fields[0]}, last.Fields[3:min(4, len(last.Fields))]...)
		if diff := cmp.Diff(c.args, got); diff != "" || r.Status != confirm.Sent || r.Service != c.service {
			t.Errorf("%s: %s (-want +got):\n%s", c.name, r.Summary(), diff)
		}
	}
}

func TestABusinessIsReachedOnlyThroughItsLoadedChat(t *testing.T) {
	for address, service := range map[string]string{"urn:biz:b15ed000-0000-4000-8000-000000000001": "iMessage", "parcelco_agent@rbm.goog": "RCS"} {
		t.Run(service, func(t *testing.T) {
			b, osascript := testbed.New(t), osascripttest.Install(t)
			b.Row(mt.Row{Text: "hello", From: address, State: mt.State{Service: service}}, b.Chat(mt.Chat{Handles: []string{address}, Service: service}))
			m := confirm.Message{To: address, Text: "a secret"}
			for _, sender := range []Sender{{Router: b.Reader}, {}} {
				osascript.Follow(osascripttest.Plan{Unloaded: true})
				r, err := b.Checker.Send(t.Context(), m, sender.Send)
				expect(t, err, unsent, "open the chat in Messages")
				if r.Status != confirm.NotSent {
					t.Errorf("without its chat: %s", r.Summary())
				}
				osascript.Follow(osascripttest.Plan{})
				must(t, sender.Send(t.Context(), m))
			}
			for _, send := range osascript.Sends() {
				if send.Args[1] != "none" || send.Fields[0] != "" || !slices.Contains(send.Fields, service+";-;"+address) {
					t.Errorf("want its chat and no address, got %q on the account %s", send.Fields, send.Args[1])
				}
			}
		})
	}
}

func TestAnAmbiguousNumberRunsNothing(t *testing.T) {
	b, osascript := testbed.New(t), osascripttest.Install(t)
	b.Direct(person)
	b.Direct("+912025550101")
	r, err := b.Checker.Send(t.Context(), confirm.Message{To: "202 555 0101", Text: "a secret"}, Sender{Router: b.Reader}.Send)
	expect(t, err, unsent, "country code")
	ambiguous, ok := errors.AsType[*reader.AmbiguousError](err)
	if !ok || len(ambiguous.Choices) != 2 || r.Status != confirm.NotSent || len(osascript.Calls()) > 0 {
		t.Errorf("got %s and %v, after the calls %v", r.Status, err, osascript.Calls())
	}
}

type fixedRouter struct {
	route confirm.Route
	err   error
}

func (r fixedRouter) Route(context.Context, confirm.Message) (confirm.Route, error) {
	return r.route, r.err
}

func TestARouteThatCannotBeFollowed(t *testing.T) {
	smsChat := confirm.Route{Service: "SMS", Chat: "SMS;-;" + person}
	plain := destination{account: iMessageAccount, address: person}
	for _, c := range []struct {
		name   string
		router Router
		m      confirm.Message
		want   destination
	}{
		{"the history cannot be read", reader.New(filepath.Join(t.TempDir(), "chat.db")), secret, plain},
		{"an error beside a route", fixedRouter{smsChat, context.DeadlineExceeded}, secret, plain},
		{"an unknown service", fixedRouter{route: confirm.Route{Service: "Fax", Chat: smsChat.Chat}}, secret, plain},
		{"against the named service", fixedRouter{route: smsChat}, confirm.Message{To: person, Service: "imessage"}, plain},
		{"a group for a person", fixedRouter{route: confirm.Route{Service: "iMessage", Chat: "any;+;chat1"}}, secret, plain},
		{"a person for a group", fixedRouter{route: smsChat}, confirm.Message{Group: "any;+;1"},
			destination{account: noAccount, chats: []string{"any;+;1", "iMessage;+;1", "SMS;+;1", "RCS;+;1"}}},
	} {
		got, err := Sender{Router: c.router}.destination(t.Context(), c.m)
		if diff := cmp.Diff(c.want, got, cmp.AllowUnexported(destination{})); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", c.name, err, diff)
		}
	}
}
