package confirm_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestStatuses(t *testing.T) {
	deliveredAfterError := verdict{Status: confirm.Delivered, Service: "iMessage", AfterError: true}
	run(t, []scene{
		{name: "clean delivery", script: mt.Delivered(), want: isDelivered.early()},
		{name: "late delivery still settles for a second", want: isDelivered.after(7),
			script: steps(mt.Step{State: sent}, mt.Step{After: 2 * time.Second, State: delivered})},
		{name: "delivery at the last read", want: isDelivered.wholeWindow(),
			script: steps(mt.Step{After: 5 * time.Second, State: delivered})},
		{name: "delivered without the sent flag", script: steps(mt.Step{State: mt.State{Delivered: true}}), want: isDelivered.early()},
		{name: "sent only", script: mt.Offline(), want: isSent.wholeWindow()},
		{name: "error only", script: mt.Failed(), want: isNotDelivered.wholeWindow()},
		{name: "an error outranks the flags", want: isNotDelivered.wholeWindow(),
			script: steps(mt.Step{State: mt.State{Sent: true, Delivered: true, ErrorCode: 22}})},
		{name: "the last of two errors decides", want: verdict{Status: confirm.NotDelivered, Service: "SMS", ErrorCode: 4}.wholeWindow(),
			script: steps(mt.Step{State: failed}, mt.Step{After: time.Second, NewRow: true, State: mt.State{Service: "SMS", ErrorCode: 4}})},
		{name: "no row", want: noRow.wholeWindow()},
		{name: "not yet sent", script: steps(mt.Step{State: unsent}), want: isNotYetSent.wholeWindow()},

		{name: "error row, then an SMS row", script: mt.SMSFallback(), want: isSMSFallback.wholeWindow()},
		{name: "error, then SMS on the same row", want: isSMSFallback.wholeWindow(),
			script: steps(mt.Step{State: failed}, mt.Step{After: time.Second, State: smsSent})},
		{name: "error, then delivered on the same row", want: deliveredAfterError.wholeWindow(),
			script: steps(mt.Step{State: failed}, mt.Step{After: time.Second, State: delivered})},
		{name: "downgraded before the first read", want: isSMSFallback.wholeWindow(),
			script: steps(mt.Step{State: mt.State{Service: "SMS", Sent: true, Downgraded: true}})},
		{name: "downgraded and delivered", want: deliveredAfterError.early(),
			script: steps(mt.Step{State: mt.State{Delivered: true, Downgraded: true}})},
		{name: "error beside a delivered row", want: deliveredAfterError.wholeWindow(),
			during: func(s stage) { s.say("hi", failed); s.say("hi", delivered) }},
		{name: "error beside a sent row", want: verdict{Status: confirm.Sent, Service: "iMessage", AfterError: true}.wholeWindow(),
			during: func(s stage) { s.say("hi", sent); s.say("hi", failed) }},
		{name: "error beside an unsent row", want: isNotYetSent.wholeWindow(),
			during: func(s stage) { s.say("hi", failed); s.say("hi", unsent) }},

		{name: "delivered beside sent", want: ambiguous.wholeWindow(),
			during: func(s stage) { s.say("hi", delivered); s.say("hi", sent) }},
		{name: "two delivered", want: ambiguous.wholeWindow(),
			during: func(s stage) { s.say("hi", delivered); s.say("hi", delivered) }},
		{name: "a second row before the first has settled", want: ambiguous.wholeWindow(),
			script: steps(mt.Step{State: delivered}, mt.Step{After: time.Second, NewRow: true, State: delivered})},
	})
}

func TestRowsThatDoNotCount(t *testing.T) {
	dated := func(d time.Duration) func(stage) {
		return func(s stage) { s.Row(mt.Row{Text: "hi", State: delivered, Date: s.Now().Add(d)}, s.chat) }
	}
	ofKind := func(k mt.Kind) func(stage) {
		return func(s stage) { s.Row(mt.Row{Text: "hi", State: delivered, Kind: k}, s.chat) }
	}
	in := func(c mt.Chat) func(stage) {
		return func(s stage) { s.Row(mt.Row{Text: "hi", State: delivered}, s.Chat(c)) }
	}
	scenes := []scene{
		{name: "an older identical row", before: dated(-time.Minute)},
		{name: "a row written half a second before the baseline", before: dated(-500 * ms)},
		{name: "an old row that syncs in", during: func(s stage) { s.After(time.Second, func() { dated(-time.Hour)(s) }) }},
		{name: "a row dated too early", during: dated(-1001 * ms)},
		{name: "a row dated too late", during: dated(10*time.Minute + time.Second)},
		{name: "a row with no date", during: func(s stage) { s.Exec("UPDATE message SET date = NULL WHERE ROWID = ?", s.say("hi", delivered)) }},
		{name: "an incoming copy", during: func(s stage) { s.Row(mt.Row{Text: "hi", From: person, State: delivered}, s.chat) }},
		{name: "a tapback", during: ofKind(mt.Tapback), currentOnly: true},
		{name: "a group event", during: ofKind(mt.GroupEvent)},
		{name: "a message set to send later", during: ofKind(mt.Scheduled), currentOnly: true},
		{name: "another person", during: in(mt.Chat{Handles: []string{"+14155550101"}})},
		{name: "the email chat", during: in(mt.Chat{Handles: []string{"sam@example.com"}})},
		{name: "a group", during: in(mt.Chat{Group: "iMessage;+;chat1", Handles: []string{person, "+14155550101"}})},
		{name: "a group shrunk to that person", during: in(mt.Chat{Group: "iMessage;+;chat1", Handles: []string{person}})},
		{name: "a direct chat that has a second participant", during: func(s stage) {
			s.Direct("+14155550101")
			s.Exec("INSERT INTO chat_handle_join SELECT ?, ROWID FROM handle WHERE id = '+14155550101'", s.chat)
			s.say("hi", delivered)
		}},
		{name: "a row in Recently Deleted", during: func(s stage) { s.Trash(s.say("hi", delivered)) }},
		{name: "a row dated too early, among many", during: func(s stage) { s.crowd(); dated(-1001 * ms)(s) }},
		{name: "a row before the baseline, among many", before: dated(0), during: stage.crowd},
		{name: "longer text", during: func(s stage) { s.say("hi there", delivered) }},
		{name: "other case", during: func(s stage) { s.say("Hi", delivered) }},
	}
	for i := range scenes {
		scenes[i].want = noRow.wholeWindow()
	}
	run(t, scenes)
}

func TestRowsThatCount(t *testing.T) {
	dated := func(d time.Duration) func(stage) {
		return func(s stage) { s.Row(mt.Row{Text: "hi", State: delivered, Date: s.Now().Add(d)}, s.chat) }
	}
	changed := func(to mt.Row) func(stage) {
		return func(s stage) {
			id := s.say("hi", sent)
			to.State = delivered
			s.After(time.Second, func() { s.Must(s.UpdateRow(id, to)) })
		}
	}
	run(t, []scene{
		{name: "dated half a second early", during: dated(-500 * ms), want: isDelivered.early()},
		{name: "dated a second early", during: dated(-time.Second), want: isDelivered.early()},
		{name: "dated a second early, between whole seconds", before: func(s stage) { s.wait(700 * ms) },
			during: dated(-time.Second), want: isDelivered.early()},
		{name: "dated ten minutes late", during: dated(10 * time.Minute), want: isDelivered.early()},
		{name: "re-dated after it matched", during: changed(mt.Row{Text: "hi", Date: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)}), want: isDelivered.after(5)},
		{name: "edited after it matched", during: changed(mt.Row{Text: "hello"}), want: isDelivered.after(5)},
		{name: "deleted after it matched", want: isDelivered.wholeWindow(), during: func(s stage) {
			id := s.say("hi", delivered)
			s.After(500*ms, func() { s.Must(s.DeleteRow(id)) })
		}},
		{name: "a first message to a new person", message: confirm.Message{To: "New@Example.com", Text: "hi"},
			script: mt.Delivered(), want: isDelivered.early()},
		{name: "a row in two of the person's chats", want: isDelivered.early(),
			during: func(s stage) { s.Row(mt.Row{Text: "hi", State: delivered}, s.chat, s.smsChat()) }},
		{name: "a chat under a filter suffix", want: isDelivered.early(),
			during: func(s stage) { s.Row(mt.Row{Text: "hi", State: delivered}, s.Direct(person+"(smsft)")) }},
		{name: "a chat under a doubled suffix", want: isDelivered.early(),
			during: func(s stage) { s.Row(mt.Row{Text: "hi", State: delivered}, s.Direct(person+"(smsft)(smsft)")) }},
		{name: "a chat with no handle", message: confirm.Message{To: "202 555 0101", Text: "hi"}, want: isDelivered.early(),
			during: func(s stage) { s.say("hi", delivered); s.Exec("DELETE FROM chat_handle_join; DELETE FROM handle") }},
		{name: "a chat with two spellings of the number", want: isDelivered.early(), during: func(s stage) {
			s.Direct("2025550101")
			s.Exec("INSERT INTO chat_handle_join SELECT ?, ROWID FROM handle WHERE id = '2025550101'", s.chat)
			s.say("hi", delivered)
		}},
		{name: "a group's other id", message: confirm.Message{Group: "any;+;chat71", Text: "hi"}, want: isDelivered.early(),
			during: func(s stage) {
				moved := s.Chat(mt.Chat{Group: "any;+;chat72"})
				s.SameGroup(s.Chat(mt.Chat{Group: "any;+;chat71"}), moved)
				s.Row(mt.Row{Text: "hi", State: delivered}, moved)
			}},
		{name: "among many new rows", want: isDelivered.early(), during: func(s stage) { s.crowd(); s.say("hi", delivered) }},
		{name: "written step by step", script: mt.Stepwise(), want: isDelivered.after(6)},
		{name: "beside a damaged body", want: isDelivered.early(), during: func(s stage) {
			s.Exec("UPDATE message SET text = NULL, attributedBody = substr(attributedBody, 1, 60) WHERE ROWID = ?", s.say("hi", delivered))
			s.say("hi", delivered)
		}},
	})
}

func TestRowsWithoutAChat(t *testing.T) {
	const abroad = "+912025550101"
	national, toGroup := confirm.Message{To: "202 555 0101", Text: "hi"}, confirm.Message{Group: "any;+;chat1", Text: "hi"}
	// loose adds a row that has only a handle, and then changes it.
	loose := func(to string, state mt.State, changes ...func(stage, mt.RowID)) func(stage) {
		return func(s stage) {
			id := s.Row(mt.Row{Text: "hi", State: state})
			s.SetHandle(id, to)
			for _, change := range changes {
				change(s, id)
			}
		}
	}
	named := func(cloudID string) func(stage, mt.RowID) {
		return func(s stage, id mt.RowID) { s.SetCloudChat(id, cloudID) }
	}
	inGroup := func(s stage, id mt.RowID) { s.SetCloudChat(id, s.SameGroup(s.Chat(mt.Chat{Group: toGroup.Group}))) }
	none := noRow.wholeWindow()
	run(t, []scene{
		{name: "delivered", script: steps(mt.Step{State: delivered, Place: mt.HandleOnly}), want: isDelivered.early()},
		{name: "sent", during: loose(person, sent), want: isSent.wholeWindow()},
		{name: "failed", during: loose(person, failed), want: isNotDelivered.wholeWindow()},
		{name: "to someone who has no chat", message: confirm.Message{To: abroad, Text: "hi"}, during: loose(abroad, delivered), want: isDelivered.early()},
		{name: "that names the person's chat", during: loose("other@example.com", delivered, named("any;-;"+person)), want: isDelivered.early()},
		{name: "that names the group", message: toGroup, during: loose(person, delivered, inGroup), want: isDelivered.early()},
		{name: "that names the group by its GUID", message: toGroup, want: isDelivered.early(),
			before: func(s stage) { s.Chat(mt.Chat{Group: toGroup.Group}) }, during: loose(person, delivered, named("SMS;+;chat1"))},

		{name: "not sent yet", during: loose(person, unsent), want: none},
		{name: "without a handle", script: steps(mt.Step{State: delivered, Place: mt.Nowhere}), want: none},
		{name: "to someone else", during: loose("+14155550101", delivered), want: none},
		{name: "to the same digits in another country", message: national, during: loose(abroad, delivered), want: none},
		{name: "to one of two countries, neither with a chat", message: national, want: none,
			before: func(s stage) { s.Exec("DELETE FROM chat; DELETE FROM chat_message_join") }, during: loose(abroad, delivered)},
		{name: "deleted", during: loose(person, delivered, stage.Trash), want: none},
		{name: "with a room's name", during: loose(person, delivered, func(s stage, id mt.RowID) { s.SetRoom(id, "chat1") }), want: none},
		{name: "that names a group", during: loose(person, delivered, inGroup), want: none},
		{name: "that names an unknown group", during: loose(person, delivered, named("nosuchgroup")), want: none},
		{name: "that names someone else's chat", before: func(s stage) { s.Direct(abroad) }, during: loose(person, delivered, named("any;-;"+abroad)), want: none},
		{name: "whose handle is the group's id", message: toGroup, before: func(s stage) { s.Chat(mt.Chat{Group: toGroup.Group}) },
			during: loose("chat1", delivered), want: none},
	})
}

func TestSecondsAreRoundedDownOnlyWhereTheStoreCountsThem(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		s := newStage(b)
		date := s.Now().Add(-time.Second)
		s.wait(700 * ms)
		r := s.send(hi, func() error { s.Row(mt.Row{Text: "hi", State: delivered, Date: date}, s.chat); return nil })
		if b.Legacy {
			expect(t, r, isDelivered.early())
		} else {
			expect(t, r, noRow.wholeWindow())
		}
	})
}

func TestIdenticalSendsEachHaveTheirOwnRow(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		s, guids := newStage(b), map[string]bool{}
		for range 3 {
			r := s.play(hi, mt.Delivered())
			expect(t, r, isDelivered.early())
			guids[r.GUID] = true
		}
		if len(guids) != 3 {
			t.Errorf("three sends were confirmed by the rows %v", guids)
		}
	})
}

func TestNationalNumber(t *testing.T) {
	message := confirm.Message{To: "2673618369", Text: "hi"}
	stored := func(account string, handles ...string) func(stage) {
		return func(s stage) {
			for _, h := range handles {
				s.Chat(mt.Chat{Handles: []string{h}, Account: account})
			}
		}
	}
	twoCountries := because(confirm.AmbiguousRecipient).wholeWindow()
	run(t, []scene{
		{name: "one country", message: message, before: stored("E:me@example.com", "+12673618369"),
			script: mt.Delivered(), want: isDelivered.early()},
		{name: "two countries", message: message, before: stored("E:me@example.com", "+12673618369", "+912673618369"),
			script: mt.Delivered(), want: twoCountries},
		{name: "two countries and no new row", message: message, before: stored("E:", "+12673618369", "+912673618369"),
			want: twoCountries},
		{name: "the second country appears during the check", message: message, script: mt.Delivered(), want: twoCountries,
			before: func(s stage) { s.Direct("+12673618369"); s.After(time.Second, func() { s.Direct("+912673618369") }) }},
		{name: "the account decides", message: message, before: stored("P:+14155550100", "+912673618369", "+12673618369"),
			script: mt.Delivered(), want: isDelivered.early()},
		{name: "two spellings of one number", message: message, before: stored("P:+14155550100", "+12673618369", "2673618369"),
			script: mt.Delivered(), want: isDelivered.early()},
	})
}

func TestBodySizes(t *testing.T) {
	var scenes []scene
	for _, size := range []int{9, 127, 128, 180, 520, 70_000} {
		text := "👍" + strings.Repeat("x", size-len("👍"))
		scenes = append(scenes, scene{
			name: fmt.Sprint(size, " bytes"), message: confirm.Message{To: person, Text: text}, want: isDelivered.early(),
			during: func(s stage) { s.Exec("UPDATE message SET text = NULL WHERE ROWID = ?", s.say(text, delivered)) },
		})
	}
	run(t, scenes)
}
