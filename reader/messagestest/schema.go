package messagestest

// legacySchema has the tables, columns and indexes of macOS 10.11 that bear on
// what a reader sees, or on how fast.
const legacySchema = `
CREATE TABLE handle (
	ROWID INTEGER PRIMARY KEY AUTOINCREMENT,
	id TEXT NOT NULL,
	service TEXT NOT NULL,
	country TEXT,
	uncanonicalized_id TEXT,
	UNIQUE (id, service)
);
CREATE TABLE chat (
	ROWID INTEGER PRIMARY KEY AUTOINCREMENT,
	guid TEXT NOT NULL UNIQUE,
	chat_identifier TEXT,
	service_name TEXT,
	style INTEGER,
	account_login TEXT,
	display_name TEXT,
	room_name TEXT,
	is_filtered INTEGER DEFAULT 0
);
CREATE TABLE message (
	ROWID INTEGER PRIMARY KEY AUTOINCREMENT,
	guid TEXT NOT NULL UNIQUE,
	date INTEGER,
	service TEXT,
	text TEXT,
	subject TEXT,
	attributedBody BLOB,
	handle_id INTEGER DEFAULT 0,
	item_type INTEGER DEFAULT 0,
	is_from_me INTEGER DEFAULT 0,
	is_sent INTEGER DEFAULT 0,
	is_delivered INTEGER DEFAULT 0,
	is_finished INTEGER DEFAULT 0,
	is_read INTEGER DEFAULT 0,
	was_downgraded INTEGER DEFAULT 0,
	error INTEGER DEFAULT 0,
	date_delivered INTEGER,
	date_read INTEGER,
	cache_has_attachments INTEGER DEFAULT 0
);
CREATE TABLE attachment (
	ROWID INTEGER PRIMARY KEY AUTOINCREMENT,
	guid TEXT NOT NULL UNIQUE,
	transfer_name TEXT,
	transfer_state INTEGER DEFAULT 0,
	filename TEXT,
	mime_type TEXT,
	total_bytes INTEGER DEFAULT 0,
	is_outgoing INTEGER DEFAULT 0
);
CREATE TABLE chat_handle_join (chat_id INTEGER, handle_id INTEGER, UNIQUE (chat_id, handle_id));
CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER, PRIMARY KEY (chat_id, message_id));
CREATE TABLE message_attachment_join (message_id INTEGER, attachment_id INTEGER, UNIQUE (message_id, attachment_id));

CREATE INDEX chats_by_handle ON chat_handle_join (handle_id);
CREATE INDEX chats_by_message ON chat_message_join (message_id);
CREATE INDEX messages_by_chat ON chat_message_join (chat_id);
CREATE INDEX messages_by_date ON message (date);
CREATE INDEX messages_by_handle ON message (handle_id, date);
CREATE INDEX messages_by_unread ON message (is_read, is_from_me, is_finished);
`

// currentColumns brings legacySchema up to macOS 15.
const currentColumns = `
ALTER TABLE message ADD associated_message_type INTEGER DEFAULT 0;
ALTER TABLE message ADD associated_message_guid TEXT;
ALTER TABLE message ADD associated_message_emoji TEXT;
ALTER TABLE message ADD balloon_bundle_id TEXT;
ALTER TABLE message ADD reply_to_guid TEXT;
ALTER TABLE message ADD thread_originator_guid TEXT;
ALTER TABLE message ADD date_edited INTEGER DEFAULT 0;
ALTER TABLE message ADD fallback_hash TEXT;
ALTER TABLE message ADD schedule_type INTEGER DEFAULT 0;
ALTER TABLE message ADD schedule_state INTEGER DEFAULT 0;
ALTER TABLE attachment ADD original_guid TEXT;
ALTER TABLE chat_message_join ADD message_date INTEGER DEFAULT 0;

CREATE INDEX messages_by_chat_and_date ON chat_message_join (chat_id, message_date, message_id);
CREATE INDEX messages_by_reference ON message (associated_message_guid);
`
