package who

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// Owner holds some of the addresses of the Mac's owner.
type Owner []Address

// With returns o and the addresses in some logins, such as "P:+14155550100", which
// may be empty or lack the prefix.
func (o Owner) With(logins ...string) Owner {
	o = slices.Clip(o)
	for _, login := range logins {
		if kind, address, ok := strings.Cut(login, ":"); ok && len(kind) == 1 {
			login = address
		}
		if h, err := handle.Parse(login); err == nil {
			o = append(o, Address{Handle: h})
		}
	}
	return o
}

// WithThoseOf returns o and the owner's addresses that a row and its chat name.
// A chat's last addressed handle is often somebody else's, so that counts only
// where nothing else could tell the owner's number.
func (o Owner) WithThoseOf(chat chatdb.Chat, account, callerID string) Owner {
	if callerID == "" && handle.AccountCode(chat.Login) == 0 {
		callerID = chat.LastAddressed
	}
	return o.With(chat.Login, account, callerID)
}

// IsAloneWith reports whether a row with this handle's address, shown in this chat
// or in none, is from the owner to the owner.
func (o Owner) IsAloneWith(chat chatdb.Chat, address string) bool {
	if chat.ID != 0 && !chat.Direct {
		return false
	}
	other, account := Stored(cmp.Or(address, chat.Identifier)), handle.AccountCode(chat.Login)
	return slices.ContainsFunc(o, func(own Address) bool { return own.Matches(other, account) })
}

// CallingCode returns that of the owner's numbers, or 0 unless they agree.
func (o Owner) CallingCode() (code handle.CallingCode) {
	for _, own := range o {
		next := handle.AccountCode(own.Handle.Address())
		if code = cmp.Or(code, next); next != 0 && next != code {
			return 0
		}
	}
	return code
}
