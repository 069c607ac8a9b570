package store

import (
	"strconv"
	"strings"
)

// These pieces of SQL say what a row of the message table is. schema.fit
// explains the braces.
const (
	// isPlain leaves out reactions, group events and the like, whose bodies may
	// quote a message.
	isPlain = `(ifnull({message.item_type}, 0) = 0 AND ifnull({message.associated_message_type}, 0) = 0)`

	// isMessage also takes the two types that an app's card can have.
	isMessage = `(ifnull({message.item_type}, 0) = 0 AND ifnull({message.associated_message_type}, 0) IN (0, 2, 3))`

	// isSendLater is a row that a person has set up with Send Later.
	isSendLater = `({message.schedule_type} IS 2)`

	// isScheduled is such a row that has not gone out yet. It waits in states 1 and 2.
	isScheduled = `(` + isSendLater + ` AND {message.schedule_state} IS NOT 3)`

	// isDeleted is a row in Recently Deleted. It may still be joined to its chat.
	isDeleted = `EXISTS (SELECT 1 FROM {chat_recoverable_message_join} r WHERE r.message_id = message.ROWID)`

	// isLoose is a row that is joined to no chat. Every row is at first, and some stay so.
	isLoose = `(NOT EXISTS (SELECT 1 FROM chat_message_join j WHERE j.message_id = message.ROWID))`

	// mayBeInChats is a row that is loose, or joined to one of the chats in ?1, an idList.
	mayBeInChats = `(EXISTS (SELECT 1 FROM chat_message_join j WHERE j.message_id = message.ROWID AND instr(?1, ' ' || j.chat_id || ','))
		OR ` + isLoose + `)`

	// inUnreadIndex is the part of isMarkedUnread that Apple's index has.
	inUnreadIndex  = `({message.is_read} = 0 AND message.is_from_me = 0 AND {message.is_finished} = 1)`
	isMarkedUnread = `(` + inUnreadIndex + ` AND {message.is_system_message} IS NOT TRUE AND ` + isMessage + `)`

	isPastMessage = isMessage + ` AND NOT ` + isScheduled
	hasNoError    = `ifnull(message.error, 0) = 0`
	wentOut       = `message.is_from_me AND (message.is_sent OR message.is_delivered) AND ` + hasNoError

	// Any other service is iMessage, maybe under another name.
	isText     = `upper(message.service) IN ('SMS', 'RCS')`
	isIMessage = `message.service != '' AND NOT ` + isText + ` AND {message.was_downgraded} IS NOT TRUE`

	storedDate = `CAST(ifnull(message.date, 0) AS INTEGER)`
)

// A Kind is a kind of row that a walk can look for.
type Kind string

// The kinds.
const (
	Past         Kind = `NOT ` + isScheduled // any row, also an event or a reaction, that is not scheduled
	Messages     Kind = isMessage
	PastMessages Kind = isPastMessage
	Incoming     Kind = isMessage + ` AND NOT message.is_from_me`
	MarkedUnread Kind = isMarkedUnread

	// Good is a message that is not scheduled, and has a service and no error.
	Good Kind = isPastMessage + ` AND message.service != '' AND ` + hasNoError

	// Arrived is a message that was received, or an iMessage that was delivered.
	Arrived Kind = isPastMessage + ` AND message.service != '' AND (NOT message.is_from_me OR ` +
		isIMessage + ` AND message.is_delivered AND ` + hasNoError + `)`
	ArrivedIMessage Kind = Arrived + ` AND ` + isIMessage

	// These are the owner's.
	SentText        Kind = isPastMessage + ` AND ` + wentOut + ` AND ` + isText
	SentIMessage    Kind = isPastMessage + ` AND ` + wentOut + ` AND ` + isIMessage
	NotRegistered   Kind = ownIMessages + ` AND message.error = 22` // to someone who has no iMessage
	FailedOtherwise Kind = ownIMessages + ` AND message.error NOT IN (0, 22)`
	ownIMessages    Kind = isMessage + ` AND message.is_from_me AND message.service = 'iMessage'`
)

// idList returns ids as a parameter, such as "[ 1, 2,]". json_each reads it, and
// instr finds an id in it.
func idList(ids []int64) string {
	var list strings.Builder
	list.WriteByte('[')
	for _, id := range ids {
		list.WriteString(" " + strconv.FormatInt(id, 10) + ",")
	}
	list.WriteByte(']')
	return list.String()
}
