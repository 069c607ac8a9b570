package applescript

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// A destination is where the script sends: to the first of some chats that
// Messages has loaded, or else to an address on an account.
type destination struct {
	chats    []string
	account  account
	address  string
	business bool
}

// An account is the kind of Messages account on which the script looks for a person.
type account string

const (
	iMessageAccount account = "iMessage"
	smsAccount      account = "SMS" // also for RCS, whose own account may be disabled or missing
	noAccount       account = "none"
)

// destination works out where a valid message goes.
func (s Sender) destination(ctx context.Context, m confirm.Message) (destination, error) {
	route, err := s.route(ctx, m)
	if err != nil {
		return destination{}, err
	}
	if m.Group != "" {
		return toGroup(m.Group, route), nil
	}
	// The check looks for the cleaned address, so that is the one to send to.
	to, err := handle.Parse(m.To)
	if err != nil {
		return destination{}, err
	}
	if isBusiness(to) {
		return toBusiness(to, route), nil
	}
	d := destination{account: smsAccount, address: withoutTrunkZero(to)}
	if route.Service == chatdb.IMessage {
		d.account = iMessageAccount
	}
	if strings.Contains(route.Chat, ";-;") { // never a group
		d.chats = []string{route.Chat}
	}
	return d, nil
}

// withoutTrunkZero returns an address as it is dialled: "+49 0171…" without its
// zero, but "+39 06…" with it. Package handle knows which is which, and matches
// the shorter number only if it is the same one.
func withoutTrunkZero(to handle.Handle) string {
	const longestCode = len("+999")
	address := to.Address()
	for i := len("+9"); strings.HasPrefix(address, "+") && i <= longestCode && i < len(address); i++ {
		if shorter := address[:i] + address[i+1:]; address[i] == '0' && handle.Same(address, shorter, 0) {
			return shorter
		}
	}
	return address
}

// toGroup tries each of the GUIDs, since the history and Messages can know one
// group under different services. It never tries ";-;" in place of ";+;":
// Messages accepts that, and nothing arrives.
func toGroup(guid string, route confirm.Route) destination {
	spellings := chatdb.GroupGUIDs(guid)
	return destination{account: noAccount, chats: chatsOfKind(";+;", append([]string{route.Chat}, spellings[:]...)...)}
}

// isBusiness knows the addresses of Messages for Business and of RCS's agents.
func isBusiness(to handle.Handle) bool {
	return strings.HasPrefix(to.Address(), "urn:biz:") || strings.HasSuffix(to.Address(), "@rbm.goog")
}

// toBusiness never tries the address. Messages finds a participant for it and
// then fails inside send, which would leave the message in doubt.
func toBusiness(to handle.Handle, route confirm.Route) destination {
	id := ";-;" + to.Address()
	return destination{account: noAccount, business: true, chats: chatsOfKind(";-;", route.Chat, "any"+id, "iMessage"+id, "RCS"+id)}
}

// chatsOfKind returns the GUIDs that have the separator, each of them once.
func chatsOfKind(separator string, guids ...string) (chats []string) {
	for _, guid := range guids {
		if strings.Contains(guid, separator) && !slices.Contains(chats, guid) {
			chats = append(chats, guid)
		}
	}
	return chats
}

// route asks the Router, and does without if that cannot tell or goes against
// the message's Service.
func (s Sender) route(ctx context.Context, m confirm.Message) (confirm.Route, error) {
	named := chatdb.Service(m.Service)
	if named == "" && m.Service != "" {
		return confirm.Route{}, errors.New("the service is unknown: choose iMessage, SMS or RCS")
	}
	if s.Router != nil {
		route, err := s.Router.Route(ctx, m)
		if errors.Is(err, confirm.ErrAmbiguousRecipient) {
			return confirm.Route{}, err
		}
		route.Service = chatdb.Service(route.Service)
		if err == nil && route.Service != "" && (named == "" || named == route.Service) {
			return route, nil
		}
	}
	return confirm.Route{Service: cmp.Or(named, chatdb.IMessage)}, nil
}

// fields returns what send.applescript reads from its envelope.
func (d destination) fields(text string, files []string) []string {
	return slices.Concat([]string{d.address, text, strconv.Itoa(len(d.chats))}, d.chats, files)
}

// missing says what to do when the script finds no such destination.
func (d destination) missing() string {
	switch {
	case d.business:
		return "a business is reached only through its chat, which Messages has not loaded: open the chat in Messages, and try again"
	case d.account == noAccount:
		return "Messages has not loaded that group: check its GUID, open it in Messages, and try again"
	case d.account == smsAccount:
		return "Messages has no enabled SMS account: turn on Text Message Forwarding for this Mac, in the iPhone's settings for Messages"
	default:
		return "Messages has no enabled iMessage account: sign in to iMessage, in the settings of Messages"
	}
}
