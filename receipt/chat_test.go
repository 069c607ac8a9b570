package receipt_test

import (
	"database/sql"
	"testing"

	"github.com/sendproof/sendproof/receipt"
)

func TestAReceiptLivesAsLongAsItsChat(t *testing.T) {
	h := newHost(t)
	first := h.store(send, pointer)
	other := h.store(with(func(c *receipt.Command) { c.ID, c.Chat = "op 2", "other chat" }), pointer)

	h.exec("INSERT INTO chats VALUES ('chat', 'renamed') ON CONFLICT DO UPDATE SET title = excluded.title")
	h.exec("DELETE FROM journal")
	h.wantReceipt(first)

	h.exec("DELETE FROM chats WHERE id = 'chat'")
	_, err := h.Lookup(t.Context(), send)
	wantError(t, err, receipt.ErrAbsent)
	h.wantReceipt(other)
	for _, write := range writes {
		_, err = write(h, send, pointer)
		wantError(t, err, receipt.ErrUnknownChat)
	}
	h.wantRows(0, 1)
}

func TestAPointerSurvivesTheReplacementOfItsEpoch(t *testing.T) {
	h := newDatabase(t, hostTables+`;
		CREATE TABLE epochs (id TEXT PRIMARY KEY, chat TEXT UNIQUE REFERENCES chats ON DELETE CASCADE);
		CREATE TABLE turns (seq INTEGER PRIMARY KEY, epoch TEXT REFERENCES epochs ON DELETE CASCADE);
		INSERT INTO epochs VALUES ('first', 'chat');
		INSERT INTO turns VALUES (41, 'first')`)
	h.attach(hostOptions)
	addTurn := func(tx *sql.Tx) (receipt.Answer, error) {
		var at receipt.Pointer
		err := tx.QueryRow("INSERT INTO turns (epoch) SELECT id FROM epochs RETURNING epoch, seq").Scan(&at.Epoch, &at.Seq)
		return at, err
	}
	for _, rewind := range []string{"SELECT 1", "INSERT OR REPLACE INTO epochs VALUES ('second', 'chat')", "DELETE FROM epochs"} {
		h.exec(rewind)
		r, err := h.Do(t.Context(), send, addTurn)
		must(t, err)
		equal[receipt.Answer](t, "the answer after "+rewind, receipt.Pointer{Epoch: "first", Seq: 42}, r.Answer)
	}
	equal(t, "turns", 0, h.number("SELECT count(*) FROM turns"))
}

func TestAnEffectMayCreateItsChat(t *testing.T) {
	h := newHost(t)
	create := func(a receipt.Answer) error {
		_, err := h.Do(t.Context(), with(func(c *receipt.Command) { c.Chat = "new" }), func(tx *sql.Tx) (receipt.Answer, error) {
			_, err := tx.Exec("INSERT INTO chats (id) VALUES ('new')")
			return a, err
		})
		return err
	}
	wantError(t, create(receipt.Refusal{Code: "undone with the chat"}), receipt.ErrUnknownChat)
	must(t, create(pointer))
	must(t, create(pointer))
	h.wantRows(0, 1)
}

func TestTheStoresOwnChats(t *testing.T) {
	h, ctx := openHost(t, newPath(t)), t.Context()
	first := h.store(send, pointer)
	must(t, h.PutChat(ctx, "chat"))
	must(t, h.DeleteChat(ctx, "never there"))
	h.wantReceipt(first)

	must(t, h.DeleteChat(ctx, "chat"))
	h.wantRows(1, 0)
	_, err := h.do(send, pointer)
	wantError(t, err, receipt.ErrUnknownChat)

	wantError(t, h.PutChat(ctx, ""), receipt.ErrInvalid, "Chat is empty")
	wantError(t, newHost(t).DeleteChat(ctx, "chat"), receipt.ErrInvalid, "the host's")
	h.exec("DROP TABLE sendproof_chats")
	wantError(t, h.PutChat(ctx, "chat"), receipt.ErrUnreadable)
}

func TestDeletingAChatScansNoReceipts(t *testing.T) {
	for _, key := range []string{"TEXT PRIMARY KEY", "INTEGER PRIMARY KEY", "bigint UNIQUE", "VARCHAR(36) UNIQUE"} {
		t.Run(key, func(t *testing.T) {
			// The names are keywords, and given in another letter case.
			h := newDatabase(t, hostTables+`; CREATE TABLE "group" ("index" `+key+`); INSERT INTO "group" VALUES ('7')`)
			h.attach(receipt.Options{ChatTable: "group", ChatKey: "index"})
			h.attach(receipt.Options{ChatTable: "GROUP", ChatKey: "Index"})
			h.wantReceipt(h.store(with(func(c *receipt.Command) { c.Chat = "7" }), pointer))
			h.wantNoScan(`DELETE FROM "group" WHERE "index" = '7'`)
			h.exec(`DELETE FROM "group"`)
			h.wantRows(1, 0)
		})
	}
}

func TestReceiptsStayWithTheirChatTable(t *testing.T) {
	h := newHost(t)
	h.exec("CREATE UNIQUE INDEX titles ON chats (title)")
	for _, other := range []receipt.Options{{}, {ChatTable: "chats", ChatKey: "title"}} {
		_, err := receipt.New(t.Context(), h.db, other)
		wantError(t, err, receipt.ErrInvalid, "another chat table")
	}
}

func TestForeignKeysMustBeOn(t *testing.T) {
	const remedy = "_pragma=foreign_keys(1)"
	h := newDatabase(t, hostTables)
	h.attach(receipt.Options{})
	must(t, h.PutChat(t.Context(), "chat"))
	h.exec("PRAGMA foreign_keys = OFF")
	for _, write := range writes {
		_, err := write(h, send, pointer)
		wantError(t, err, receipt.ErrInvalid, remedy)
	}
	wantError(t, h.DeleteChat(t.Context(), "chat"), receipt.ErrInvalid, remedy)
	_, err := receipt.New(t.Context(), h.db, receipt.Options{})
	wantError(t, err, receipt.ErrInvalid, remedy)
	equal(t, "runs of the effect", 0, h.runs)
}
