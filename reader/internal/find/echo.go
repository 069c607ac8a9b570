package find

import (
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// echoWithin is how far apart the two rows of a message to oneself can be dated.
// Messages moves the outgoing one's date by some seconds when it sends.
const echoWithin = 10 * time.Second

// IsFromSelf reports an incoming message that the owner sent to the owner.
func (v View) IsFromSelf(row Row) bool {
	return row.IsMessage && !row.FromMe && v.IsOwners(row, row.Address)
}

// IsOwners reports whether an address is the owner's, in a row's chat with oneself.
func (v View) IsOwners(row Row, address string) bool {
	return v.ownerOf(row).IsAloneWith(row.Chat, address)
}

// IsEcho reports the incoming copy of a message to oneself, which no call shows.
// Without an outgoing row beside it, the row is the only one of its message.
func (v View) IsEcho(row Row) bool {
	if !v.IsFromSelf(row) {
		return false
	}
	date, body := chatdb.Time(row.Date), row.Body()
	return slices.ContainsFunc(v.OutgoingIDs(chatdb.Spans(date.Add(-echoWithin), date.Add(echoWithin))), func(id int64) bool {
		sent, ok := v.FullRow(id)
		chat, _ := v.Place(id).ChatIn(nil)
		return ok && sent.Body().SaysTheSame(body) && v.ownerOf(row).With(sent.CallerID).IsAloneWith(chat, sent.Address)
	})
}

func (v View) ownerOf(row Row) who.Owner {
	return v.addresses().owner.WithThoseOf(row.Chat, row.Account, row.CallerID)
}
