package reader

// These pieces of SQL say what a row of the message or chat table is.
// schema.fit explains the braces.
const (
	// isPlain leaves out tapbacks, stickers, group events and the like, whose
	// bodies may quote a message.
	isPlain = `(ifnull({message.item_type}, 0) = 0 AND ifnull({message.associated_message_type}, 0) = 0)`

	// isMessage also takes the two types that an app's card can have.
	isMessage = `(ifnull({message.item_type}, 0) = 0 AND ifnull({message.associated_message_type}, 0) IN (0, 2, 3))`

	// isSendLater is a row that a person has set up with Send Later.
	isSendLater = `({message.schedule_type} IS 2)`

	// isScheduled is such a row that has neither gone out (2) nor failed (3) yet.
	isScheduled = `(` + isSendLater + ` AND ifnull({message.schedule_state}, 0) NOT IN (2, 3))`

	// isDeleted is a row in Recently Deleted. It may still be joined to its chat.
	isDeleted = `EXISTS (SELECT 1 FROM {chat_recoverable_message_join} r WHERE r.message_id = message.ROWID)`

	// isLoose is a row that is joined to no chat. Every row is at first, and some stay so.
	isLoose = `(NOT EXISTS (SELECT 1 FROM chat_message_join j WHERE j.message_id = message.ROWID))`

	storedDate = `CAST(ifnull(message.date, 0) AS INTEGER)`

	// isDirect is a chat with one person. A group that has shrunk to one other
	// member has one participant too, so only the style can tell.
	isDirect = `(chat.style IS 45)`

	// chatIdentifier is the address of a direct chat, also if it has no handle.
	chatIdentifier = `coalesce({chat.chat_identifier}, substr(chat.guid, instr(chat.guid, ';-;') + 3), '')`
)
