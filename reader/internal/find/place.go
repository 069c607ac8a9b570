package find

import (
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// Place returns where a row belongs. The check and every read go by this.
func (v View) Place(row int64) who.Place {
	chats, loose := v.ChatsOf(row)
	if loose {
		return v.placeLoose(v.Clues(row))
	}
	return who.Place{Chats: chats}
}

func (v View) placeLoose(row chatdb.Clues) who.Place {
	return who.PlaceLoose(row, v.ChatsNamed(row.CloudChat), v.Conversation(who.Target{To: who.Stored(row.Address), Stored: true}))
}

// looseRows returns the ids of the loose rows that a conversation may hold, by the
// id of the chat that would show them. That is 0 for a person without a chat.
func (v View) looseRows(c *who.Conversation) map[int64][]int64 {
	if byChat := v.memo().loose[c]; byChat != nil {
		return byChat
	}
	byChat := map[int64][]int64{}
	for _, rows := range v.LooseRows(c.MayHold) {
		if chat, held := v.placeLoose(rows.Clues).ChatIn(c); held {
			byChat[chat.ID] = append(byChat[chat.ID], rows.IDs...)
		}
	}
	v.memo().loose[c] = byChat
	return byChat
}
