package reader

import "github.com/sendproof/sendproof/internal/chatdb"

// A source is one way through an index to some rows of the message table. A
// scan goes through several, and sorts out what they bring.
type source struct {
	from string // SQL from FROM to the end of WHERE, with ?1 for key
	key  any
	id   string // the column that has the row's id in this index

	// date is the column by which the index sorts. It is empty if the index
	// sorts by id, and then the source must be read to its end.
	date string

	only string // SQL: which of its rows are wanted; empty for all
	own  bool   // those all belong to what was asked for
}

const (
	fromChat = `chat_message_join CROSS JOIN message ON message.ROWID = chat_message_join.message_id
		WHERE chat_message_join.chat_id = ?1 AND `
	joinID   = `chat_message_join.message_id`
	joinDate = `{chat_message_join.message_date}`
)

// joinedSources has the rows that are joined to a chat. From macOS 10.13 on the
// join has a copy of each date, in an index. Rows without that copy come apart.
func joinedSources(chat int64) []source {
	return []source{
		{from: fromChat + joinDate + ` != 0`, key: chat, id: joinID, date: joinDate, own: true},
		{from: fromChat + joinDate + ` = 0`, key: chat, id: joinID, own: true},
		{from: fromChat + joinDate + ` IS NULL`, key: chat, id: joinID, own: true},
	}
}

// allSources has every row that meets a condition, or with none every row.
func allSources(only string) []source {
	return []source{
		{from: `message WHERE TRUE`, id: `message.ROWID`, date: `message.date`, only: only},
		undatedSource(only),
	}
}

func undatedSource(only string) source {
	return source{from: `message WHERE message.date IS NULL`, id: `message.ROWID`, only: only}
}

// unreadSource has the rows marked unread that a conversation may hold, or for
// nil all of them.
func unreadSource(c *conversation) source {
	return source{
		from: `message WHERE ` + inUnreadIndex, key: c.ids(), id: `message.ROWID`,
		only: isMarkedUnread + ` AND (?1 = '' OR ` + mayHold + `)`,
	}
}

// looseSources has the loose rows that a conversation may hold, among others.
func (s *session) looseSources(c *conversation) []source {
	// No index has ck_chat_id, so where there is one any row could name a chat.
	if len(c.chats) > 0 && s.schema.has("message.ck_chat_id") {
		return allSources(isLoose)
	}
	var sources []source
	for _, handle := range c.handles {
		sources = append(sources, source{
			from: `message WHERE {message.handle_id} = ?1`, key: handle,
			id: `message.ROWID`, date: `message.date`, only: isLoose,
		})
	}
	return append(sources, undatedSource(isLoose))
}

// sourcesOf has all rows that a conversation may hold, or for nil all rows.
// The loose ones come last, when a scan knows best how far back it must look.
func (s *session) sourcesOf(c *conversation) (sources []source) {
	if c == nil {
		return allSources("")
	}
	for _, chat := range c.chats {
		sources = append(sources, joinedSources(chat.id)...)
	}
	return append(sources, s.looseSources(c)...)
}

// A leg is the part of a source that a scan has yet to read.
type leg struct {
	source
	first  int64    // the lowest date
	before position // the rows come before this
	maxID  int64    // of a source that sorts by id

	// pulsesLeft, if it is not 0, counts down to when the leg gives up the order of
	// dates. That order ends early if it finds enough, but the order of ids reads a
	// whole table far faster.
	pulsesLeft int64
}

func legsOf(sources []source, spans []chatdb.Span, before position) (legs []leg) {
	for _, span := range spans {
		end := before
		if span.Last < before.date {
			end = position{span.Last, latest.id}
		}
		for _, src := range sources {
			legs = append(legs, leg{source: src, first: span.First, before: end, maxID: latest.id})
		}
	}
	return legs
}

// pulse lets a row through now and then although it is not wanted, so that a
// scan learns how far it has got and can stop there. It takes a prime, so that
// no pattern of ids hides it.
const (
	pulse     = `message.ROWID % 251 = 0`
	pulseRows = 251
)

// query returns a statement for the leg's rows that meet a condition or a
// pulse: each one's date, its id, and whether it meets the condition. The
// parameters are those of args, and from ?6 on the condition's own.
func (l *leg) query(condition string) string {
	if l.only != "" {
		condition = l.only + ` AND ` + condition
	}
	condition += ` AND NOT ` + isDeleted
	date, bounds, order := l.date, `(`+l.date+`, `+l.id+`) < (?2, ?3) AND `+l.date+` >= ?4`, l.date+` DESC, `+l.id
	if l.date == "" {
		condition += ` AND (` + storedDate + `, message.ROWID) < (?2, ?3) AND ` + storedDate + ` >= ?4`
		date, bounds, order = storedDate, l.id+` <= ?5`, l.id
	}
	return `SELECT CAST(` + date + ` AS INTEGER), ` + l.id + `, (` + condition + `) IS TRUE FROM ` + l.from +
		` AND ` + bounds + ` AND (` + pulse + ` OR ` + condition + `) ORDER BY ` + order + ` DESC`
}

func (l *leg) args() []any { return []any{l.key, l.before.date, l.before.id, l.first, l.maxID} }

// passed notes that the leg has been read as far as p.
func (l *leg) passed(p position) {
	if l.date == "" {
		l.maxID = p.id - 1
	} else {
		l.before = p
	}
}

// givesUpDates notes a pulse, and reports whether the leg goes on by id.
func (l *leg) givesUpDates() bool {
	if l.pulsesLeft--; l.pulsesLeft != 0 {
		return false
	}
	l.date = ""
	return true
}
