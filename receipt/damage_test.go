package receipt_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/receipt"
)

// wantUnreadable checks every way of asking for send.
func (h *host) wantUnreadable(words ...string) {
	h.t.Helper()
	h.runs = 0
	for name, call := range ways {
		got, err := call(h, send, pointer)
		wantError(h.t, err, receipt.ErrUnreadable, words...)
		equal(h.t, "the receipt from "+name, receipt.Receipt{}, got)
	}
	equal(h.t, "runs of the effect", 0, h.runs)
}

func TestADamagedRowIsUnreadable(t *testing.T) {
	refusal := receipt.Refusal{Code: "busy", Details: raw("{}")}
	tests := []struct {
		answer       receipt.Answer
		damage, want string
	}{
		{receipt.NoOp{}, `json = '{"secret'`, "NoOp.Result is not valid JSON"},
		{refusal, `json = '{"secret'`, "Refusal.Details is not valid JSON"},
		{refusal, "code = ''", "Refusal.Code is empty"},
		{refusal, "status = 1", "status does not fit"},
		{pointer, "status = 2", "status does not fit"},
		{pointer, "status = 0", "status is unknown"},
		{pointer, "status = 4", "status is unknown"},
		{pointer, "status = 'secret'", "status has the wrong type"},
		{pointer, "written = -1", "written is out of range"},
		{pointer, "written = 253402300800000", "written is out of range"},
		{pointer, "hash = substr(hash, 2)", "32 bytes"},
		{pointer, "hash = randomblob(33)", "32 bytes"},
		{pointer, "hash = zeroblob(32)", "Command.Hash is zero"},
		{pointer, "per_caller = 2", "per_caller"},
		{pointer, "method = ''", "Command.Method is empty"},
		{pointer, "hash = 'secret'", "hash has the wrong type"},
		{pointer, "written = 'secret'", "written has the wrong type"},
		{pointer, "position = 1.5", "position has the wrong type"},
		{pointer, "per_caller = 'yes'", "per_caller has the wrong type"},
		{pointer, "caller = x'00'", "caller has the wrong type"},
		{pointer, "epoch = x'00'", "epoch has the wrong type"},
		{refusal, "message = x'00'", "message has the wrong type"},
		{refusal, "json = x'7b7d'", "json has the wrong type"},
	}
	for _, tt := range tests {
		t.Run(tt.damage, func(t *testing.T) {
			h := newHost(t)
			h.store(send, tt.answer)
			h.exec("UPDATE sendproof_receipts SET " + tt.damage)
			// A sound row with the same ID must not answer in its place.
			sound := h.store(with(func(c *receipt.Command) { c.Caller, c.PerCaller = "laptop", true }), pointer)
			h.wantUnreadable(tt.want)
			h.wantReceipt(sound)
		})
	}
}

func TestTheEarliestAndLatestTimesAreReadable(t *testing.T) {
	h := newHost(t)
	h.store(send, pointer)
	for written, year := range map[int64]int{0: 1970, 253402300799999: 9999} {
		h.exec("UPDATE sendproof_receipts SET written = ?", written)
		got, err := h.Lookup(t.Context(), send)
		must(t, err)
		equal(t, "the year", year, got.Written.Year())
	}
}

func TestATableThatLacksAColumnIsUnreadable(t *testing.T) {
	for column := range strings.FieldsSeq("seq id caller chat method hash per_caller written status epoch position code message json") {
		t.Run(column, func(t *testing.T) {
			h := newHost(t)
			h.exec(fmt.Sprintf("ALTER TABLE sendproof_receipts RENAME COLUMN %s TO lost", column))
			h.wantUnreadable(column)
			h.attach(hostOptions)
			h.wantUnreadable(column)

			h.exec("ALTER TABLE sendproof_receipts RENAME COLUMN lost TO " + column)
			h.wantReceipt(h.store(send, pointer))
		})
	}
}

func TestALostTableIsUnreadable(t *testing.T) {
	h := newHost(t)
	h.exec("DROP TABLE sendproof_receipts")
	h.wantUnreadable("no such table")
	h.exec("DROP TABLE sendproof_formats")
	h.wantUnreadable("no such table")
}

func TestDamagedBookkeepingIsUnreadable(t *testing.T) {
	h := newHost(t)
	h.exec("UPDATE sendproof_formats SET version = 'secret'")
	_, err := h.do(send, pointer)
	wantError(t, err, receipt.ErrUnreadable, "sendproof_formats")
	_, err = receipt.New(t.Context(), h.db, hostOptions)
	wantError(t, err, receipt.ErrUnreadable, "sendproof_formats")

	h = newHost(t)
	h.exec("ALTER TABLE sendproof_receipts RENAME TO old; CREATE TABLE sendproof_receipts AS SELECT * FROM old")
	_, err = receipt.New(t.Context(), h.db, hostOptions)
	wantError(t, err, receipt.ErrUnreadable, "foreign key")
}

func TestADamagedPageIsUnreadable(t *testing.T) {
	h := newHost(t)
	h.store(send, pointer)
	size := h.number("PRAGMA page_size")
	page := h.number("SELECT rootpage FROM sqlite_schema WHERE name = 'sendproof_receipts'")
	file := h.bytes()
	copy(file[(page-1)*size:], bytes.Repeat([]byte{0xff}, int(size)))
	must(t, os.WriteFile(h.path, file, 0o600))
	h.exec("PRAGMA shrink_memory") // forgets the sound page
	h.wantUnreadable("malformed")
}

func TestAFileThatIsNoDatabaseIsLeftAlone(t *testing.T) {
	h := &host{t: t, path: newPath(t)}
	letter := bytes.Repeat([]byte("a secret letter\n"), 100)
	must(t, os.WriteFile(h.path, letter, 0o600))
	_, err := receipt.Open(t.Context(), h.path)
	wantError(t, err, receipt.ErrUnreadable, "not a database")
	h.wantBytes(letter)
}
