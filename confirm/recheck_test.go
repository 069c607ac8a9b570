package confirm_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestRecheck(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name  string
		first mt.State // of the row when the check ends
		then  func(stage, mt.RowID)
		want  verdict
	}{
		{"sent is delivered a week later", sent, func(s stage, id mt.RowID) { s.wait(7 * 24 * time.Hour); s.set(id, "hi", delivered) }, isDelivered},
		{"sent fails", sent, func(s stage, id mt.RowID) { s.set(id, "hi", failed) }, isNotDelivered},
		{"unsent is sent", unsent, func(s stage, id mt.RowID) { s.set(id, "hi", sent) }, isSent},
		{"an error is remembered", failed, func(s stage, id mt.RowID) { s.set(id, "hi", smsSent) }, isSMSFallback},
		{"a late SMS follows the error", failed, func(s stage, _ mt.RowID) { s.say("hi", smsSent) }, isSMSFallback},
		{"the same words later change nothing", sent, func(s stage, _ mt.RowID) { s.say("hi", delivered) }, isSent},
		{"nor do they confirm an unsent row", unsent, func(s stage, _ mt.RowID) { s.say("hi", delivered) }, isNotYetSent},
		{"an error lets other rows count again", sent, func(s stage, id mt.RowID) { s.say("hi", smsSent); s.set(id, "hi", failed) }, isSMSFallback},
		{"the same words after ten minutes never count", failed, func(s stage, _ mt.RowID) { s.wait(10 * time.Minute); s.say("hi", delivered) }, isNotDelivered},
		{"a deleted row keeps its state", sent, func(s stage, id mt.RowID) { s.Must(s.DeleteRow(id)) }, isSent},
		{"a failed read loses nothing", sent, func(s stage, _ mt.RowID) {
			s.meddle().onRead = func(int) error { return errors.New("disk trouble") }
		}, isSent},
		{"a second matching number does not undo an answer", delivered, func(s stage, _ mt.RowID) { s.Direct("+912025550101") }, isDelivered},
		{"another row gets the id after a restore", sent, func(s stage, id mt.RowID) {
			s.set(id, "other words", delivered)
			s.Exec("UPDATE message SET guid = 'OTHER' WHERE ROWID = ?", id)
		}, isSent},
		{"an old row with the same words gets the id", failed, func(s stage, id mt.RowID) {
			s.Must(s.UpdateRow(id, mt.Row{Text: "hi", State: delivered, Date: s.Now().Add(-time.Hour)}))
			s.Exec("UPDATE message SET guid = 'OTHER' WHERE ROWID = ?", id)
		}, isNotDelivered},
		{"the row gets another id after a restore", sent, func(s stage, id mt.RowID) {
			s.set(id, "hi", delivered)
			s.Exec("UPDATE message SET ROWID = 1000000 WHERE ROWID = ?1; UPDATE chat_message_join SET message_id = 1000000 WHERE message_id = ?1", id)
		}, isDelivered},
		{"it gets an id below the baseline", sent, func(s stage, id mt.RowID) {
			s.set(id, "hi", delivered)
			s.Exec("UPDATE message SET ROWID = -1 WHERE ROWID = ?1; UPDATE chat_message_join SET message_id = -1 WHERE message_id = ?1", id)
		}, isDelivered},
		{"it goes to Recently Deleted, and then fails", sent, func(s stage, id mt.RowID) { s.Trash(id); s.set(id, "hi", failed) }, isNotDelivered},
		{"it is delivered under many newer rows", sent, func(s stage, id mt.RowID) { s.crowd(); s.set(id, "hello", delivered) }, isDelivered},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
				s := newStage(b)
				var id mt.RowID
				first := s.send(confirm.Message{To: "202-555-0101", Text: "hi"}, func() error { id = s.say("hi", c.first); return nil })
				c.then(s, id)
				r := s.recheck(first)
				expect(t, r, c.want.after(1))
				expect(t, s.recheck(r), c.want.after(1))
				expect(t, r.Ticket.Result(), c.want)
			})
		})
	}
}

func TestRecheckFindsALateRow(t *testing.T) {
	s := newStage(testbed.New(t))
	r := s.play(hi, steps(mt.Step{After: 2 * time.Minute, State: delivered}))
	s.wait(time.Hour)
	expect(t, s.Checker.Recheck(t.Context(), r.Ticket), isDelivered.after(1))
	expect(t, r.Ticket.Result(), noRow) // the older ticket is untouched
}

func TestAStoppedCheckDecidesNothing(t *testing.T) {
	s := newStage(testbed.New(t))
	ctx, cancel := context.WithCancel(t.Context())
	s.After(200*ms, cancel)
	r, err := s.Checker.Send(ctx, hi, s.Send)
	s.Must(err)
	s.say("hi", delivered)
	expect(t, s.recheck(r), ambiguous.after(1))
}

func TestASendMadeElsewhere(t *testing.T) {
	s := newStage(testbed.New(t))
	old := s.say("hi", failed)
	s.wait(500 * ms)
	started := s.Now()
	s.Row(mt.Row{Text: "hi", State: sent, Date: started.Add(-200 * ms)}, s.chat)
	check := func(baseline int64) confirm.Result {
		ticket, err := confirm.NewTicket(hi, baseline, started)
		s.Must(errors.Join(err, ticket.BaselineErr()))
		return s.Checker.Await(t.Context(), ticket, nil)
	}
	expect(t, check(int64(old)), isSent.wholeWindow())
	expect(t, check(0), noRow.wholeWindow()) // with no baseline, nothing before the start counts
	s.say("hi", delivered)
	expect(t, check(0), isDelivered.early())
}

func TestRowsWithoutGUIDsAreFollowedByID(t *testing.T) {
	s := newStage(testbed.New(t))
	s.Checker.History = testbed.WithoutGUIDs{History: s.Reader}
	r := s.play(hi, steps(mt.Step{State: sent}, mt.Step{After: time.Minute, State: delivered}))
	s.wait(time.Minute)
	if r = s.recheck(r); r.Status != confirm.Delivered {
		t.Errorf("got %s", r.Summary())
	}
}
