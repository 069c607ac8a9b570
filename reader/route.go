package reader

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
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
	case service == "" && m.To != "" && !chatdb.IsNumber(t.to.handle.Address()):
		service = chatdb.IMessage
	}
	return read(ctx, r.lookups, func(s *session) (confirm.Route, error) { return s.route(ctx, t, service) })
}

func (s *session) route(ctx context.Context, t target, service string) (confirm.Route, error) {
	c, err := s.unambiguous(ctx, t)
	if err != nil {
		return confirm.Route{}, err
	}
	var sum summary
	_, err = sum.findActivity(ctx, s, c, time.Time{})
	if err == nil && service == "" {
		service, err = s.usualService(ctx, c, sum.chats)
	}
	if err != nil {
		return confirm.Route{}, err
	}
	route, newest := confirm.Route{Service: service}, earliest
	for _, chat := range c.chats {
		good := sum.chats.of(chat.id).good
		// A loose row is only shown in its chat, so it cannot vouch for another service's.
		works := good.sendsBy() == service && (!good.loose || chat.isFor(service))
		if works && good.compare(newest) > 0 && chat.isSurelyWith(t.to) {
			route.Chat, newest = chat.guid, good.position
		}
	}
	return route, nil
}

func (s *session) usualService(ctx context.Context, c *conversation, all activities) (string, error) {
	if good := all.sum().good; good.position != earliest {
		return good.sendsBy(), nil
	}
	const failedIMessage = isMessage + ` AND +message.service = 'iMessage' AND +message.error`
	_, notRegistered, err := s.newest(ctx, c, s.sourcesOf(c), failedIMessage+` = 22`)
	if err != nil || !notRegistered {
		return chatdb.IMessage, err
	}
	if _, otherwise, err := s.newest(ctx, c, s.sourcesOf(c), failedIMessage+` NOT IN (0, 22)`); err != nil || otherwise {
		return chatdb.IMessage, err
	}
	return chatdb.SMS, nil
}

// sendsBy returns the row's service as a sender knows it. A message by
// satellite, say, is an iMessage under another name.
func (g goodRow) sendsBy() string { return cmp.Or(chatdb.Service(g.service), chatdb.IMessage) }

// isSurelyWith reports whether a send to a chat that matches an address can go
// neither to the same digits in another country, nor to another of the person's
// addresses. Messages sends to the one in the chat's GUID.
func (c chatRow) isSurelyWith(to address) bool {
	named := c.with
	if _, id, ok := strings.Cut(c.guid, ";-;"); ok && c.direct {
		if named = storedAddress(id); !to.matches(named, c.account) {
			return false
		}
	}
	return c.account != 0 || !slices.ContainsFunc([]address{to, c.with, named}, address.isNational)
}
