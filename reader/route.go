package reader

import (
	"cmp"
	"context"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// Route tells from the history how to reach m's recipient. It looks only at that
// address or group, never at the person's other addresses. The first rule that
// applies gives the service:
//
//  1. It is m.Service, if that is set.
//  2. For an email address it is iMessage.
//  3. It is that of the newest message without an error, sent or received.
//  4. It is SMS if iMessage was tried and has only ever failed with error 22.
//  5. It is iMessage.
//
// The route's Chat is the most recent chat whose newest message without an error
// used that service. It is empty if there is none. If the number has no country
// code, as typed or as stored, a chat is chosen only if its account tells the
// country. Otherwise the chat could be with someone abroad.
//
// A number that matches different stored ones is an [*AmbiguousError].
func (r *Reader) Route(ctx context.Context, m confirm.Message) (confirm.Route, error) {
	t, err := Target{To: m.To, Group: m.Group}.parse()
	if err != nil {
		return confirm.Route{}, err
	}
	service := chatdb.Service(m.Service)
	switch {
	case service == "" && m.Service != "":
		return confirm.Route{}, badArgument("the service is unknown: choose iMessage, SMS or RCS, or none")
	case service == "" && m.To != "" && !t.To.IsNumber():
		service = chatdb.IMessage
	}
	return read(ctx, r, r.lookups, func(v find.View) (confirm.Route, error) {
		c, err := unambiguous(v, &t)
		if err != nil {
			return confirm.Route{}, err
		}
		route := confirm.Route{Service: service}
		if route.Service == "" {
			route.Service = usualService(v, c)
		}
		route.Chat = chatKnownToWork(v, c, t.To, route.Service)
		return route, nil
	})
}

func usualService(v find.View, c *who.Conversation) string {
	if good, ok := v.Newest(find.Whole(c), store.Good); ok {
		return sendsBy(good)
	}
	if _, notRegistered := v.Newest(find.Whole(c), store.NotRegistered); notRegistered {
		if _, otherwise := v.Newest(find.Whole(c), store.FailedOtherwise); !otherwise {
			return chatdb.SMS
		}
	}
	return chatdb.IMessage
}

// chatKnownToWork returns the GUID of a route's chat, if there is one.
func chatKnownToWork(v find.View, c *who.Conversation, to who.Address, service string) (guid string) {
	newest := store.Earliest
	for _, chat := range c.Chats {
		good, ok := v.Newest(find.Whole(c).Only(chat), store.Good)
		// A loose row is only shown in its chat, so it cannot vouch for another service's.
		works := ok && sendsBy(good) == service && (!good.Loose() || chat.IsFor(service))
		if works && good.At.Compare(newest) > 0 && chat.IsSurelyWith(to) {
			guid, newest = chat.GUID, good.At
		}
	}
	return guid
}

// sendsBy returns a row's service as a sender knows it. A message by satellite,
// say, is an iMessage under another name.
func sendsBy(row find.Row) string { return cmp.Or(chatdb.Service(row.Service), chatdb.IMessage) }
