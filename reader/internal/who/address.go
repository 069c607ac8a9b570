package who

import (
	"regexp"
	"strings"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// An Address is whom a direct chat is with. It has one of its two fields.
type Address struct {
	Handle handle.Handle
	Name   string // of a sender such as "ParcelCo", which has no handle
}

// filterSuffix is what Messages adds to a sender that it has filtered.
var filterSuffix = regexp.MustCompile(`(\((smsf[tp]|filtered)(_[a-z]*)?\))+$`)

// Stored reads an address as the history has it.
func Stored(address string) Address {
	if h, err := handle.Parse(address); err == nil {
		return Address{Handle: h}
	}
	return Address{Name: filterSuffix.ReplaceAllString(strings.ToLower(address), "")}
}

// Key is the same for addresses that could match.
func (a Address) Key() string { return a.Handle.Key() + a.Name }

// Matches reports whether two spellings are one address on an account.
func (a Address) Matches(b Address, account handle.CallingCode) bool {
	return a.Name != "" && a.Name == b.Name || handle.Match(a.Handle, b.Handle, account)
}

// IsNumber reports a phone number or a short code.
func (a Address) IsNumber() bool { return chatdb.IsNumber(a.Handle.Address()) }

// isNational reports a number that does not say which country it is in.
func (a Address) isNational() bool {
	return a.IsNumber() && !strings.HasPrefix(a.Handle.Address(), "+")
}
