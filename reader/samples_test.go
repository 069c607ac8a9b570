package reader_test

import (
	"database/sql"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/internal/typedstream"
)

// A realSend is an outgoing row of a real history, and what its flags say.
type realSend struct {
	id      int64
	date    time.Time
	message confirm.Message
	outcome outcome
}

type outcome struct {
	Status              confirm.Status
	GUID, Service       string
	DeliveredAt, ReadAt time.Time
	NoReceipt           bool
}

func outcomeOf(r confirm.Result) outcome {
	return outcome{r.Status, r.GUID, r.Service, r.DeliveredAt, r.ReadAt, r.NoReceipt}
}

// realSends reads them with plain SQL, and not with the reader.
func realSends(t *testing.T, path string) []realSend {
	db := must(sqlite.Open(path, "mode=ro"))
	t.Cleanup(func() { _ = db.Close() })
	rows, err := db.Query(`
		SELECT m.ROWID, m.guid, m.service, m.date, m.date_delivered, m.date_read, ifnull(m.text, ''), m.attributedBody,
			CASE WHEN m.error THEN 'not_delivered' WHEN m.is_delivered THEN 'delivered' WHEN m.is_sent THEN 'sent' END,
			iif(c.style = 45, c.chat_identifier, ''), iif(c.style = 45, '', c.guid)
		FROM message m JOIN chat_message_join j ON j.message_id = m.ROWID JOIN chat c ON c.ROWID = j.chat_id
		WHERE m.is_from_me ORDER BY m.ROWID`)
	return must(sqlite.Collect(rows, err, func(rows *sql.Rows) (s realSend, err error) {
		var date, delivered, read int64
		var body []byte
		m, o := &s.message, &s.outcome
		if err := rows.Scan(&s.id, &o.GUID, &o.Service, &date, &delivered, &read, &m.Text, &body, &o.Status, &m.To, &m.Group); err != nil {
			return s, err
		}
		if m.Text == "" {
			m.Text = must(typedstream.Decode(body))
		}
		s.date, o.DeliveredAt, o.ReadAt = chatdb.Time(date), chatdb.Time(delivered), chatdb.Time(read)
		o.NoReceipt = o.Status == confirm.Delivered && delivered == 0
		files, err := db.Query(`SELECT transfer_name FROM attachment a JOIN message_attachment_join j ON j.attachment_id = a.ROWID
			WHERE j.message_id = ? AND transfer_name NOT LIKE '%.pluginPayloadAttachment'`, s.id)
		m.Files, err = sqlite.Collect(files, err, sqlite.One[string])
		return s, err
	}))
}

func TestEveryRealSendIsJudgedByItsFlags(t *testing.T) {
	for name, count := range map[string]int{"el-capitan.db": 5, "ios-13.db": 7, "ios-14.db": 25, "sequoia.db": 0, "ventura.db": 2} {
		t.Run(name, func(t *testing.T) {
			path := samples.History(t, name)
			checker, sends := confirm.Checker{History: open(t, path)}, realSends(t, path)
			if len(sends) != count {
				t.Errorf("there are %d outgoing rows, want %d", len(sends), count)
			}
			for _, s := range sends {
				for _, baseline := range []int64{0, s.id - 1} {
					r := checker.Recheck(t.Context(), must(confirm.NewTicket(s.message, baseline, s.date)))
					if diff := cmp.Diff(s.outcome, outcomeOf(r)); diff != "" {
						t.Errorf("row %d, baseline %d: %v (-want +got):\n%s", s.id, baseline, r.HistoryErr, diff)
					}
				}
			}
		})
	}
}

func TestASendIsFollowedThroughARealRestore(t *testing.T) {
	before, after := samples.History(t, "ios-13.db"), samples.History(t, "ios-14.db")
	sends := realSends(t, before)
	send := sends[len(sends)-1]
	db := must(sqlite.Open(before, ""))
	must(db.Exec("UPDATE message SET is_delivered = 0, date_delivered = 0 WHERE ROWID = 46"))
	if err := db.Close(); err != nil || send.id != 46 {
		t.Fatalf("row %d: %v", send.id, err)
	}

	first := (&confirm.Checker{History: open(t, before)}).Recheck(t.Context(), must(confirm.NewTicket(send.message, 45, send.date)))
	second := (&confirm.Checker{History: open(t, after)}).Recheck(t.Context(), first.Ticket)
	if diff := cmp.Diff(send.outcome, outcomeOf(second)); diff != "" || first.Status != confirm.Sent {
		t.Errorf("first %s, and then as row 32 (-want +got):\n%s", first.Status, diff)
	}
}
