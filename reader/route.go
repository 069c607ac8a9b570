package reader

import (
	"context"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// Route tells from the history how to reach m's recipient. It looks only at that
// address or group, never at the person's other addresses. For a person, the first
// rule that applies gives the service:
//
//  1. It is m.Service, if that is set.
//  2. It is that of the newest evidence: a message received, an iMessage of the
//     owner's that was delivered, or an SMS or RCS of the owner's that was sent
//     with no iMessage evidence in the 30 days before it. But if that is iMessage
//     to a number, and a newer one failed with error 22, it is SMS.
//  3. It is SMS for a number whose iMessages have failed only with error 22, if none
//     has gone out since.
//  4. It is iMessage.
//
// For a group, any message without an error counts as evidence.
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
	if service == "" && m.Service != "" {
		return confirm.Route{}, badArgument("the service is unknown: choose iMessage, SMS or RCS, or none")
	}
	return read(ctx, r, r.lookups, func(v find.View) (confirm.Route, error) {
		c, err := unambiguous(v, &t)
		if err != nil {
			return confirm.Route{}, err
		}
		route := confirm.Route{Service: service}
		switch {
		case service != "":
		case t.Group != "":
			route.Service = groupsService(v, find.Whole(c))
		default:
			route.Service = personsService(v, find.Whole(c), t.To)
		}
		route.Chat = chatKnownToWork(v, c, t.To, route.Service)
		return route, nil
	})
}

func personsService(v find.View, person find.Scope, to who.Address) string {
	evidence, ok := v.Evidence(person)
	switch {
	case !to.IsNumber(), evidence.SendsBy() != chatdb.IMessage:
		return evidence.SendsBy() // iMessage if there is none
	case !ok:
		return serviceWithoutEvidence(v, person)
	}
	if _, hasLeft := v.NewestAfter(person, store.NotRegistered, evidence); hasLeft {
		return chatdb.SMS
	}
	return chatdb.IMessage
}

func groupsService(v find.View, group find.Scope) string {
	if good, ok := v.Newest(group, store.Good); ok {
		return good.SendsBy()
	}
	return serviceWithoutEvidence(v, group)
}

// serviceWithoutEvidence is SMS if iMessage has failed with error 22 and with no
// other, and none has gone out since. One that is stuck unsent tells nothing.
func serviceWithoutEvidence(v find.View, s find.Scope) string {
	failed, ok := v.Newest(s, store.NotRegistered)
	if !ok {
		return chatdb.IMessage
	}
	_, failedOtherwise := v.Newest(s, store.FailedOtherwise)
	if _, sentSince := v.NewestAfter(s, store.SentIMessage, failed); failedOtherwise || sentSince {
		return chatdb.IMessage
	}
	return chatdb.SMS
}

// chatKnownToWork returns the GUID of a route's chat, if there is one.
func chatKnownToWork(v find.View, c *who.Conversation, to who.Address, service string) (guid string) {
	newest := store.Earliest
	for _, chat := range c.Chats {
		good, ok := v.Newest(find.Whole(c).Only(chat), store.Good)
		// A loose row is only shown in its chat, so it cannot vouch for another service's.
		works := ok && good.SendsBy() == service && (!good.Loose() || chat.IsFor(service))
		if works && good.At.Compare(newest) > 0 && chat.IsSurelyWith(to) {
			guid, newest = chat.GUID, good.At
		}
	}
	return guid
}
