package store

import "encoding/json"

// A Reaction is a row that adds a reaction to a message, or removes one.
type Reaction struct {
	Type      int    // associated_message_type
	Reference string // associated_message_guid
	Emoji     string
	FromMe    bool
	Address   string // of its handle
}

const (
	// addsReaction and isReaction follow the types in package chatdb.
	addsReaction = `(+{message.associated_message_type} BETWEEN 2000 AND 2007 OR +{message.associated_message_type} IN (1000, 4000))`
	isReaction   = `(` + addsReaction + ` OR +{message.associated_message_type} BETWEEN 3000 AND 3007)`

	selectReactions = `
		SELECT {message.associated_message_type}, ifnull({message.associated_message_guid}, ''),
			ifnull({message.associated_message_emoji}, ''), message.is_from_me IS TRUE, ` + handleAddress + `
		FROM message WHERE ` + isReaction + ` AND NOT ` + isDeleted + ` AND `
)

func reactionFields(r *Reaction) []any {
	return []any{&r.Type, &r.Reference, &r.Emoji, &r.FromMe, &r.Address}
}

// Reaction returns the reaction in a row.
func (tx *Tx) Reaction(id int64) (_ Reaction, ok bool) {
	return first(tx, reactionFields, selectReactions+`message.ROWID = ?`, id)
}

// ReactionsTo returns the reactions to the messages with some GUIDs, oldest first.
func (tx *Tx) ReactionsTo(guids []string) []Reaction {
	if len(guids) == 0 || !tx.has("message.associated_message_guid") {
		return nil
	}
	list, _ := json.Marshal(guids) // strings cannot fail
	return all(tx, reactionFields, selectReactions+`message.associated_message_guid IN (
			SELECT prefix.value || guid.value FROM json_each(?) prefix, json_each(?) guid)
		ORDER BY +message.date, +message.ROWID`, tx.referencePrefixes(), string(list))
}

// referencePrefixes returns, as a JSON array, all that reactions in this history
// have before a message's GUID. An index finds a reference only by its start.
func (tx *Tx) referencePrefixes() string {
	if tx.memo.referencePrefixes == "" {
		// Each step jumps to the first reference after those of the last prefix: "0" sorts just after "/".
		tx.memo.referencePrefixes = value[string](tx, `
			WITH RECURSIVE part(prefix) AS (
				VALUES ('p:')
				UNION ALL
				SELECT (SELECT substr(ref, 1, instr(ref, '/')) FROM (SELECT associated_message_guid AS ref FROM message)
					WHERE ref >= rtrim(prefix, '/') || '0' AND ref < 'p;' AND instr(ref, '/') ORDER BY ref LIMIT 1)
				FROM part WHERE prefix NOT NULL LIMIT 256)
			SELECT json_group_array(prefix) FROM (
				SELECT prefix FROM part WHERE prefix != 'p:' UNION ALL VALUES ('bp:'), (''))`)
	}
	return tx.memo.referencePrefixes
}
