package store

const (
	trashTable = "chat_recoverable_message_join" // lists the rows in Recently Deleted
	trashCopy  = "temp.trash"
)

// lacksTrashIndex reports a history, such as that of macOS 13, in which each test
// of a row would go through all of Recently Deleted.
func (tx *Tx) lacksTrashIndex() bool {
	return tx.has(trashTable+".message_id") && !value[bool](tx, `
		SELECT count(*) > 0 FROM pragma_index_list(?) i, pragma_index_info(i.name) c
		WHERE c.seqno = 0 AND c.name = 'message_id' AND NOT i.partial`, trashTable)
}

// copyTrash keeps for such a history a copy of the list, in order of id and in the
// connection's memory. A row that leaves the list changes its length, and one that
// enters it is its last.
func (tx *Tx) copyTrash() {
	if tx.Failed() || !tx.schema.copiesTrash {
		return
	}
	stamp := value[string](tx, `
		SELECT concat_ws(' ', (SELECT count(*) FROM `+trashTable+`), ROWID, message_id, {`+trashTable+`.delete_date})
		FROM `+trashTable+` ORDER BY ROWID DESC LIMIT 1`)
	if !tx.Failed() && (!tx.trashStamp.Valid || stamp != tx.trashStamp.V) {
		_, tx.err = tx.pinned.ExecContext(tx.ctx, `
			CREATE TABLE IF NOT EXISTS `+trashCopy+` (message_id INTEGER PRIMARY KEY) WITHOUT ROWID;
			DELETE FROM `+trashCopy+`;
			INSERT OR IGNORE INTO `+trashCopy+` SELECT message_id FROM `+trashTable)
		tx.trashStamp.V, tx.trashStamp.Valid = stamp, true
	}
}
