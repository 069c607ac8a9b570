package reader_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestRoute(t *testing.T) {
	t.Parallel()
	const iMessage, sms, rcs, usAccount = "iMessage", "SMS", "RCS", "P:+14155550100"
	const day, shop = 24 * time.Hour, "parcelco_agent@rbm.goog"
	// A past is one message. Each is a minute later than the one before it.
	type past struct {
		chat    mt.Chat
		row     mt.Row
		wait    time.Duration // in place of the minute
		loose   bool
		changed func(*testbed.Bed, mt.RowID)
	}
	with := func(address, service string, errorCode int) past {
		return past{
			chat: mt.Chat{Handles: []string{address}, Service: service},
			row:  mt.Row{Text: "hi", State: mt.State{Service: service, Sent: errorCode == 0, Delivered: errorCode == 0 && service == iMessage, ErrorCode: errorCode}},
		}
	}
	good := func(service string) past { return with(person, service, 0) }
	failed := func(service string, code int) past { return with(person, service, code) }
	but := func(p past, change func(*past)) past { change(&p); return p }
	received := func(service string) past { return but(good(service), func(p *past) { p.row.From = person }) }
	after := func(wait time.Duration, p past) past { p.wait = wait; return p }
	undelivered := but(good(iMessage), func(p *past) { p.row.Delivered = false })
	stuck := but(undelivered, func(p *past) { p.row.Sent = false })
	loose := func(p *past) { p.loose = true }
	onAccount := func(p *past) { p.chat.Account = usAccount }
	inGroup := func(p *past) { p.chat.Group = group }
	on := func(service string) confirm.Route { return confirm.Route{Service: service} }
	in := func(service string) confirm.Route {
		return confirm.Route{Service: service, Chat: service + ";-;" + person}
	}
	to, national := confirm.Message{To: person}, confirm.Message{To: "(202) 555-0101"}

	for _, c := range []struct {
		name    string
		history []past
		m       confirm.Message
		want    confirm.Route
	}{
		{"a stranger", nil, to, on(iMessage)},
		{"only SMS", []past{good(sms)}, to, in(sms)},
		{"the newest service", []past{good(rcs), good(sms), good(rcs)}, to, in(rcs)},
		{"an incoming message", []past{good(iMessage), received(sms)}, to, in(sms)},
		{"one fallback", []past{received(iMessage), after(day, good(rcs))}, to, in(iMessage)},
		{"fallbacks for 30 days", []past{good(iMessage), after(day, good(sms)), after(29*day, good(sms))}, to, in(iMessage)},
		{"and for longer", []past{good(iMessage), after(day, good(sms)), after(29*day+time.Second, good(sms))}, to, in(sms)},
		{"an SMS received among fallbacks", []past{good(iMessage), received(sms), good(rcs)}, to, in(sms)},
		{"a stuck iMessage", []past{good(sms), stuck}, to, in(sms)},
		{"an iMessage that was only sent", []past{received(rcs), undelivered}, to, in(rcs)},
		{"which makes no SMS a fallback", []past{undelivered, good(sms)}, to, in(sms)},
		{"a stuck SMS", []past{good(iMessage), after(40*day, but(good(sms), func(p *past) { p.row.Sent = false }))}, to, in(iMessage)},
		{"someone who has left iMessage", []past{received(iMessage), failed(iMessage, 22)}, to, on(sms)},
		{"and has come back", []past{good(sms), failed(iMessage, 22), good(iMessage)}, to, in(iMessage)},
		{"error 22 after RCS", []past{received(rcs), failed(iMessage, 22)}, to, in(rcs)},
		{"a business", []past{but(with(shop, rcs, 0), func(p *past) { p.row.From = shop })}, confirm.Message{To: shop},
			confirm.Route{Service: rcs, Chat: "RCS;-;" + shop}},
		{"by date, not by id", []past{good(sms), but(good(iMessage), func(p *past) { p.row.Date = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC) })}, to, in(sms)},
		{"past an error", []past{good(iMessage), failed(iMessage, 4), failed(sms, 22)}, to, in(iMessage)},
		{"past an event", []past{good(sms), but(good(iMessage), func(p *past) { p.row.Kind = mt.GroupEvent })}, to, in(sms)},
		{"past a deleted message", []past{good(sms), but(good(iMessage), func(p *past) { p.changed = (*testbed.Bed).Trash })}, to, in(sms)},
		{"by satellite", []past{but(good(iMessage), func(p *past) { p.row.Service = "iMessageLite" })}, to, in(iMessage)},
		{"the row's service, not the chat's", []past{but(good(sms), func(p *past) { p.chat.Service = "any" })}, to,
			confirm.Route{Service: sms, Chat: "any;-;" + person}},

		{"only ever error 22", []past{failed(iMessage, 22), failed(iMessage, 22), failed(sms, 4)}, to, on(sms)},
		{"error 22 without a chat join", []past{but(failed(iMessage, 22), loose)}, to, on(sms)},
		{"error 22, and one that is stuck", []past{failed(iMessage, 22), stuck}, to, on(sms)},
		{"error 22, and then one that went out", []past{failed(iMessage, 22), undelivered}, to, in(iMessage)},
		{"error 22 and another", []past{failed(iMessage, 4), failed(iMessage, 22)}, to, on(iMessage)},
		{"another error", []past{failed(iMessage, 4)}, to, on(iMessage)},
		{"error 22 by SMS", []past{failed(sms, 22)}, to, on(iMessage)},

		{"a named service wins", []past{good(iMessage)}, confirm.Message{To: person, Service: "sms"}, on(sms)},
		{"and has its own chat", []past{good(sms), good(iMessage)}, confirm.Message{To: person, Service: sms}, in(sms)},
		{"not one that has moved on", []past{good(sms), but(good(rcs), func(p *past) { p.chat.Service = sms })}, confirm.Message{To: person, Service: sms}, on(sms)},
		{"error 22 to an email address", []past{with("sam@example.com", iMessage, 22)}, confirm.Message{To: "Sam@example.com"}, on(iMessage)},
		{"an email address with a chat", []past{with("sam@example.com", iMessage, 0), with("sam@example.com", iMessage, 22)}, confirm.Message{To: "Sam@example.com"},
			confirm.Route{Service: iMessage, Chat: "iMessage;-;sam@example.com"}},

		{"a loose row", []past{good(iMessage), after(40*day, but(good(sms), loose))}, to, in(sms)},
		{"a loose row without a chat for its service", []past{good(iMessage), after(40*day, but(good(rcs), func(p *past) { p.loose, p.chat.Service = true, iMessage }))}, to, on(rcs)},

		{"a national number, and no account", []past{good(sms)}, national, on(sms)},
		{"a national number on its own account", []past{but(good(sms), onAccount)}, national, in(sms)},
		{"a national number, stored in India", []past{with("+912025550101", iMessage, 0)}, national, on(iMessage)},
		{"the same on a US account", []past{but(with("+912025550101", sms, 0), onAccount)}, national, on(iMessage)},
		{"a stored number without its country", []past{with("2025550101", sms, 0)}, to, on(sms)},

		{"never a person's group", []past{but(good(sms), inGroup)}, to, on(iMessage)},
		{"never the person's other address", []past{but(with("sam@example.com", sms, 0), func(p *past) {
			p.changed = func(b *testbed.Bed, _ mt.RowID) { b.Direct(person); b.SamePerson(person, "sam@example.com") }
		})}, to, on(iMessage)},
		{"nor a chat that is named for it", []past{but(with("sam@example.com", iMessage, 0), func(p *past) {
			p.changed = func(b *testbed.Bed, _ mt.RowID) { b.Exec("UPDATE handle SET id = ?", person) }
		})}, to, on(iMessage)},
		{"a group", []past{but(good(iMessage), inGroup), but(good(rcs), inGroup)}, confirm.Message{Group: "any;+;chat1"}, confirm.Route{Service: rcs, Chat: group}},
		{"an unknown group", nil, confirm.Message{Group: group}, on(iMessage)},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
				for _, p := range c.history {
					b.Must(b.Sleep(t.Context(), cmp.Or(p.wait, time.Minute)))
					var id mt.RowID
					if chat := b.Chat(p.chat); p.loose {
						b.SetHandle(b.Row(p.row), person)
					} else {
						id = b.Row(p.row, chat)
					}
					if p.changed != nil {
						p.changed(b, id)
					}
				}
				if got := must(b.Reader.Route(t.Context(), c.m)); got != c.want {
					t.Errorf("got %+v, want %+v", got, c.want)
				}
			})
		})
	}
}

func TestRouteIgnoresSendLater(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		b.Row(mt.Row{Text: "hi", State: mt.State{Service: "SMS", Sent: true}}, b.Direct(person))
		b.Row(mt.Row{Text: "hi", Kind: mt.Scheduled, State: delivered, Date: b.Now().Add(time.Hour)}, b.Direct(person))
		if got := must(b.Reader.Route(t.Context(), confirm.Message{To: person})); got.Service != "SMS" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestRouteRefuses(t *testing.T) {
	b := testbed.New(t)
	b.Direct(person)
	b.Direct("+912025550101")
	for _, c := range []struct {
		m     confirm.Message
		want  error
		words string
	}{
		{confirm.Message{To: hi.To, Service: "SMS"}, confirm.ErrAmbiguousRecipient, "country code"},
		{confirm.Message{To: person, Service: "Fax"}, reader.ErrBadArgument, "iMessage, SMS or RCS"},
		{confirm.Message{To: "Mum"}, reader.ErrBadArgument, "phone number"},
	} {
		if _, err := b.Reader.Route(t.Context(), c.m); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("got %v, want %q", err, c.words)
		}
	}
}
