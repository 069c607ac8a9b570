package store

import "slices"

const (
	// A leg's queries each visit a step of rows. Steps grow, since most walks
	// end early, but stay short enough to pause between.
	firstStep = 4
	maxStep   = 2048

	// shareByDate is the share of all rows, one in this many, that a leg visits in
	// order of date. That order ends early if it finds enough, but the order of ids
	// gets through many rows far faster.
	shareByDate = 64
)

// A leg is a walk's way through one source, and one span of dates.
type leg struct {
	Source
	tx     *Tx
	filter Filter

	ready        []Position // found and not yet taken, newest first
	from, before Position   // the rows that are still to be read
	step         int64
	byDateLeft   int64 // how many more rows it may visit in order of date
}

// newest returns a position that none of the leg's remaining rows is after.
func (l *leg) newest() Position {
	if len(l.ready) > 0 {
		return l.ready[0]
	}
	return l.before
}

func (l *leg) take() (p Position) {
	p, l.ready = l.ready[0], l.ready[1:]
	return p
}

func (l *leg) isSpent() bool { return len(l.ready) == 0 && l.before.Compare(l.from) <= 0 }

// readOn moves l.before back, and makes ready the rows that it has passed.
func (l *leg) readOn() {
	if l.date != "" && l.byDateLeft > 0 {
		l.ready, l.before = l.stepByDate()
	} else {
		l.ready, l.before = l.passByID()
	}
}

// stepByDate visits the next rows in order of date.
func (l *leg) stepByDate() (found []Position, reached Position) {
	var (
		selected = `SELECT CAST(` + l.date + ` AS INTEGER), ` + l.id + ` FROM `
		where    = ` WHERE ` + l.where + ` AND ` + l.hasDate + ` AND ` + isBetween(l.date, l.id)
	)
	reached, ok := first(l.tx, positionFields, selected+l.table+where+` ORDER BY `+l.date+` DESC, `+l.id+` DESC LIMIT 1 OFFSET ?6`,
		l.key, l.from.Date, l.from.ID, l.before.Date, l.before.ID, l.step-1)
	if !ok {
		reached = l.from
	}
	found = l.find(selected+l.withMessage()+where, l.filter.condition(), reached, 0, 0)
	slices.SortFunc(found, newestFirst)
	l.byDateLeft -= l.step
	l.step = min(4*l.step, maxStep)
	return found, reached
}

// passByID visits all the source's rows in order of id, and keeps the newest of
// those that it finds. A walk that wants more than these makes another pass.
func (l *leg) passByID() (found []Position, reached Position) {
	query, condition := l.queryByID()
	reached = l.from
	for last, more := Latest.ID, true; more; l.tx.Pause() {
		var below int64
		below, more = l.stepBelow(last)
		found = append(found, l.find(query, condition, reached, below, last)...)
		if slices.SortFunc(found, newestFirst); len(found) > maxStep {
			found, reached = found[:maxStep], found[maxStep-1]
		}
		last = below
	}
	return found, reached
}

// queryByID returns the arguments of find for a step of ids.
func (l *leg) queryByID() (query, condition string) {
	date, inSpan := storedDate, isBetween(storedDate, l.id)
	if l.date != "" {
		date = `CAST(` + l.date + ` AS INTEGER)`
		inSpan = l.hasDate + ` AND ` + isBetween(date, l.id)
	}
	tables, id, condition := l.withMessage(), l.id, l.filter.condition()+` AND `+inSpan
	if l.hasMostRows() { // it is faster to test every row first, and only then to ask whose it is
		tables = `message CROSS JOIN ` + l.table + ` ON ` + l.id + ` = +message.ROWID AND (` + inSpan + `) IS TRUE`
		id, condition = `message.ROWID`, l.filter.condition()
	}
	return `SELECT ` + date + `, ` + id + ` FROM ` + tables + ` WHERE ` + l.where + ` AND ` + id + ` > ?6 AND ` + id + ` <= ?7`, condition
}

// hasMostRows reports a chat that has nearly all of the history.
func (l *leg) hasMostRows() bool {
	return l.table != `message` && l.date != "" &&
		value[int64](l.tx, `SELECT count(*) FROM `+l.table+` WHERE `+l.where, l.key) > l.tx.LastRowID()/4*3
}

// stepBelow returns the id just below a step of rows that ends at an id, and whether
// the source has more rows from there down.
func (l *leg) stepBelow(last int64) (below int64, more bool) {
	less, offset := 0, maxStep
	if l.date != "" { // it has its share of all rows, so a step of ids will do, and saves counting
		less, offset = maxStep, 0
	}
	id, more := first(l.tx, itself[int64], `SELECT `+l.id+` FROM `+l.table+` WHERE `+l.where+` AND `+l.id+` <= ?2
		ORDER BY `+l.id+` DESC LIMIT 1 OFFSET ?3`, l.key, last, offset)
	if !more {
		return Earliest.ID, false
	}
	return id - int64(less), true
}

// find runs a query for the rows from a position up to l.before that meet a
// condition, with ?6 and ?7 for a step of ids. IS TRUE keeps SQLite from choosing
// another index for the condition.
func (l *leg) find(query, condition string, from Position, belowID, lastID int64) []Position {
	return all(l.tx, positionFields, query+` AND (`+condition+`) IS TRUE`,
		l.key, from.Date, from.ID, l.before.Date, l.before.ID, belowID, lastID, []byte(l.filter.Words), idList(l.filter.Senders))
}

// isBetween is SQL for a position from (?2, ?3) on, and before (?4, ?5).
func isBetween(date, id string) string {
	return `(` + date + `, ` + id + `) >= (?2, ?3) AND (` + date + `, ` + id + `) < (?4, ?5)`
}
