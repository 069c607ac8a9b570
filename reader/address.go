package reader

import (
	"regexp"
	"strings"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// An address is whom a direct chat is with. It has one of its two fields.
type address struct {
	handle handle.Handle
	name   string // of a sender such as "ParcelCo", which has no handle
}

// filterSuffix is what Messages adds to a sender that it has filtered.
var filterSuffix = regexp.MustCompile(`(\((smsf[tp]|filtered)(_[a-z]*)?\))+$`)

// storedAddress reads a value of handle.id or chat.chat_identifier.
func storedAddress(id string) address {
	if h, err := handle.Parse(id); err == nil {
		return address{handle: h}
	}
	return address{name: filterSuffix.ReplaceAllString(strings.ToLower(id), "")}
}

// key is the same for addresses that could match.
func (a address) key() string { return a.handle.Key() + a.name }

func (a address) matches(b address, account handle.CallingCode) bool {
	return a.name != "" && a.name == b.name || handle.Match(a.handle, b.handle, account)
}

// isNational reports a number that does not say which country it is in.
func (a address) isNational() bool {
	return chatdb.IsNumber(a.handle.Address()) && !strings.HasPrefix(a.handle.Address(), "+")
}
