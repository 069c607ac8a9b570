package store

import "slices"

// A Source is one way through an index to some rows of the message table. A walk
// merges several.
type Source struct {
	table string // that has the index
	where string // SQL, with ?1 for key
	key   any
	id    string // the column of the index that has the row's id

	// date is the column by which the index sorts the rows for which hasDate
	// holds. It is empty if the index sorts only by id.
	date, hasDate string
}

const (
	joinID   = `chat_message_join.message_id`
	joinDate = `{chat_message_join.message_date}`
)

// Everything has every row.
func Everything() []Source { return byDate(`TRUE`, nil) }

// OfHandles has the rows, incoming and outgoing, that have one of some handles.
func OfHandles(handles []int64) (sources []Source) {
	for _, handle := range handles {
		sources = append(sources, byDate(`{message.handle_id} = ?1`, handle)...)
	}
	return sources
}

// byDate has the rows of an index of the message table that ends in the date.
func byDate(where string, key any) []Source {
	return []Source{
		{table: `message`, where: where, key: key, id: `message.ROWID`, date: `message.date`, hasDate: `message.date NOT NULL`},
		{table: `message`, where: where + ` AND message.date IS NULL`, key: key, id: `message.ROWID`},
	}
}

// EveryUnread has every row that is marked unread, among a few others.
func EveryUnread() []Source {
	return []Source{{table: `message`, where: inUnreadIndex, id: `message.ROWID`}}
}

// Joined has the rows that are joined to a chat. From macOS 10.13 on the join has
// a copy of each date, in an index. Rows without that copy come apart.
func (tx *Tx) Joined(chat int64) (sources []Source) {
	joined := func(condition string) Source {
		return Source{table: `chat_message_join`, where: `chat_message_join.chat_id = ?1` + condition, key: chat, id: joinID}
	}
	if !tx.has("chat_message_join.message_date") {
		return []Source{joined(``)}
	}
	dated := joined(``)
	dated.date, dated.hasDate = joinDate, joinDate+` != 0`
	if !value[bool](tx, `SELECT EXISTS (SELECT 1 FROM chat_message_join WHERE chat_id = ?1 AND message_date = 0)
		OR EXISTS (SELECT 1 FROM chat_message_join WHERE chat_id = ?1 AND message_date IS NULL)`, chat) {
		return []Source{dated}
	}
	return []Source{dated, joined(` AND ` + joinDate + ` = 0`), joined(` AND ` + joinDate + ` IS NULL`)}
}

// Listed has the rows with some ids.
func Listed(ids []int64) (sources []Source) {
	for some := range slices.Chunk(ids, maxStep) {
		sources = append(sources, Source{table: `json_each(?1) listed`, where: `TRUE`, key: idList(some), id: `listed.value`})
	}
	return sources
}

// withMessage is the SQL between FROM and WHERE that reaches the rows themselves.
func (s Source) withMessage() string {
	if s.table == `message` {
		return s.table
	}
	return s.table + ` CROSS JOIN message ON message.ROWID = ` + s.id
}
