package store

import (
	"os"
	"slices"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/mark"
)

// LooseRows are some rows that were joined to no chat, and had the same clues,
// when they were last looked at. Any may have been joined or deleted since. Their
// Clues say Finished, since they may be so by now.
type LooseRows struct {
	chatdb.Clues
	IDs    []int64 // in order; the caller must not change them
	Newest int64   // their newest stored date
}

const (
	// unsettledRows is how many of the newest rows, and of the newest loose rows,
	// are looked at again after each change. Messages fills a new row in by steps.
	unsettledRows = 32

	maxLandmarks = 16
	looseStep    = 8192 // ids between two pauses
)

// A looseIndex finds a conversation's loose rows, which no index of Apple's does.
// It goes through the history once, and then keeps up with the new rows.
//
// A row that was joined needs no second look. Messages deletes a row with its last
// join, and one that comes back from Recently Deleted gets its join back.
type looseIndex struct {
	file      os.FileInfo
	version   Version    // in which it last looked
	landmarks []mark.Row // the last row of each of its latest looks, oldest first

	settled        map[int64][]LooseRows // by handle
	settledThrough int64                 // the highest id among those
	unsettled      []looseRow            // in order of id
}

type looseRow struct {
	Position
	chatdb.Clues
	deleted bool
}

func (r looseRow) alone() LooseRows { return LooseRows{r.Clues, []int64{r.ID}, r.Date} }

const clueColumns = `ifnull({message.ck_chat_id}, '') AS c1, ifnull({message.cache_roomnames}, '') != '' AS c2,
	ifnull(handle.ROWID, 0) AS c3, ifnull(handle.id, '') AS c4, ifnull(message.service, '') AS c5, message.is_from_me IS TRUE AS c6,
	message.is_sent IS TRUE OR message.is_delivered IS TRUE OR message.error IS TRUE AS c7
	FROM message LEFT JOIN handle ON handle.ROWID = {message.handle_id}`

func clueFields(c *chatdb.Clues) []any {
	return []any{&c.CloudChat, &c.InRoom, &c.Handle, &c.Address, &c.Service, &c.FromMe, &c.Finished}
}

// Clues returns what a row now says of its place.
func (tx *Tx) Clues(row int64) chatdb.Clues {
	clues, _ := first(tx, clueFields, `SELECT `+clueColumns+` WHERE message.ROWID = ?`, row)
	return clues
}

// LooseRows returns the rows that are joined to no chat, and whose clues are wanted.
// The first call on a lane scans the history, and pauses as it goes.
func (tx *Tx) LooseRows(wanted func(chatdb.Clues) bool) (found []LooseRows) {
	ix := &tx.lane.loose
	for !tx.Failed() && !ix.catchUp(tx) {
		tx.Pause()
	}
	if tx.Failed() {
		return nil
	}
	for _, ofHandle := range ix.settled {
		for i := range ofHandle {
			if wanted(ofHandle[i].Clues) {
				found = append(found, ofHandle[i])
			}
		}
	}
	for _, row := range ix.unsettled {
		if !row.deleted && wanted(row.Clues) {
			found = append(found, row.alone())
		}
	}
	return found
}

// catchUp looks at the next rows, and reports whether it has reached the last.
func (ix *looseIndex) catchUp(tx *Tx) (done bool) {
	if ix.version != tx.Version() {
		ix.rewind(tx)
	} else if ix.through() >= tx.LastRowID() {
		return true
	}
	var again []int64
	for _, row := range ix.unsettled {
		again = append(again, row.ID)
	}
	end := tx.nextLandmark(ix.through())
	rows := all(tx, func(r *looseRow) []any { return append([]any{&r.ID, &r.Date, &r.deleted}, clueFields(&r.Clues)...) }, `
		SELECT message.ROWID, `+storedDate+` AS date, `+isDeleted+` AS deleted, `+clueColumns+`
		WHERE message.ROWID IN (
			SELECT value FROM json_each(?1) UNION ALL SELECT id FROM (
				SELECT ROWID AS id FROM message WHERE ROWID > ?2 AND ROWID <= ?3
				EXCEPT SELECT message_id FROM chat_message_join WHERE message_id > ?2 AND message_id <= ?3
				ORDER BY 1 LIMIT -1)) -- with these, SQLite merges the two as it reads them
		AND `+isLoose+` ORDER BY message.ROWID`, idList(again), max(ix.settledThrough, ix.through()-unsettledRows), end.ID)
	if tx.Failed() {
		return false
	}
	ix.take(rows)
	if ix.version = tx.Version(); end.ID > ix.through() {
		ix.landmarks = append(ix.landmarks[max(0, len(ix.landmarks)+1-maxLandmarks):], end)
	}
	return ix.through() >= tx.LastRowID()
}

// nextLandmark returns where to end a look that begins after an id. It stops short
// of the newest rows at first, so that an older landmark outlasts their deletion.
func (tx *Tx) nextLandmark(after int64) mark.Row {
	end := tx.LastRowID()
	if end-after > 2*unsettledRows {
		next := value[int64](tx, `SELECT min(ROWID) FROM message WHERE ROWID > ?`, after)
		end = next + max(0, min(looseStep, end-unsettledRows-next))
	}
	return tx.Landmark(end)
}

// through returns the id of the last row that the index has looked at.
func (ix *looseIndex) through() int64 {
	if len(ix.landmarks) == 0 {
		return 0
	}
	return ix.landmarks[len(ix.landmarks)-1].ID
}

// take notes the loose rows of a look, and settles all but the newest.
func (ix *looseIndex) take(rows []looseRow) {
	for i := range rows {
		rows[i].Finished = true
	}
	older := max(0, len(rows)-unsettledRows)
	for _, row := range rows[:older] {
		if ix.settledThrough = row.ID; !row.deleted && (row.Handle != 0 || row.CloudChat != "") {
			ix.settle(row)
		}
	}
	ix.unsettled = slices.Clone(rows[older:])
}

func (ix *looseIndex) settle(row looseRow) {
	ofHandle := ix.settled[row.Handle]
	i := slices.IndexFunc(ofHandle, func(rows LooseRows) bool { return rows.Clues == row.Clues })
	if i < 0 {
		ix.settled[row.Handle] = append(ofHandle, row.alone())
		return
	}
	ofHandle[i].IDs, ofHandle[i].Newest = append(ofHandle[i].IDs, row.ID), max(ofHandle[i].Newest, row.Date)
}

// rewind goes back to the last landmark that still holds. After a deletion that
// is a recent one. After a restore there is none, and the index starts afresh.
func (ix *looseIndex) rewind(tx *Tx) {
	if !os.SameFile(ix.file, tx.file) {
		ix.landmarks = nil
	}
	for len(ix.landmarks) > 0 {
		last := ix.landmarks[len(ix.landmarks)-1]
		if tx.RowID(last.GUID) == last.ID || tx.Failed() {
			break
		}
		ix.landmarks = ix.landmarks[:len(ix.landmarks)-1]
	}
	if len(ix.landmarks) == 0 || ix.through() < ix.settledThrough {
		*ix = looseIndex{file: tx.file, settled: map[int64][]LooseRows{}}
	}
	ix.unsettled = slices.DeleteFunc(ix.unsettled, func(row looseRow) bool { return row.ID > ix.through() })
}
