package contacts_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/internal/addressbook"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestTheAddressWithTheNewestEvidence(t *testing.T) {
	const mobile, work, email, abroad, group = "+12025550101", "+12025550102", "sam@example.com", "+912025550102", "any;+;chat1"
	sam := card{First: "Sam", Mobile: mobile, Addresses: pairs("work", "(202) 555-0102", "home", email)}
	const byMobile, byWork, byEmail = "Sam <" + mobile + ">", "Sam <(202) 555-0102>", "Sam <" + email + ">"
	var (
		received  = mt.State{Read: true}
		delivered = mt.State{Sent: true, Delivered: true}
		sent      = mt.State{Sent: true}
		sms       = mt.State{Service: "SMS", Sent: true}
		failed    = mt.State{ErrorCode: 22}
	)
	type event struct {
		day   int
		with  string
		state mt.State
	}
	for name, c := range map[string]struct {
		events []event
		want   string
	}{
		"none":                       {nil, byMobile},
		"a message received":         {[]event{{1, mobile, delivered}, {2, email, received}}, byEmail},
		"an iMessage delivered":      {[]event{{2, work, delivered}, {1, email, received}}, byWork},
		"an SMS sent":                {[]event{{1, email, delivered}, {2, work, sms}}, byWork},
		"an iMessage only sent":      {[]event{{1, email, delivered}, {2, work, sent}}, byEmail},
		"only failures":              {[]event{{1, email, failed}, {2, work, failed}}, byMobile},
		"a failure is not recent":    {[]event{{1, work, delivered}, {2, email, delivered}, {3, work, failed}}, byEmail},
		"an SMS that was a fallback": {[]event{{1, work, delivered}, {2, email, delivered}, {3, work, sms}}, byEmail},
		"an SMS long after":          {[]event{{1, work, delivered}, {2, email, delivered}, {40, work, sms}}, byWork},
		"in a group":                 {[]event{{1, group, received}}, byMobile},
		"the same digits abroad":     {[]event{{1, abroad, received}}, byMobile},
		"both at home and abroad":    {[]event{{1, work, received}, {2, email, received}, {3, abroad, received}}, byEmail},
		"two at one moment":          {[]event{{1, work, received}, {1, email, received}}, "one of: " + byMobile + ", " + byWork + ", " + byEmail},
	} {
		t.Run(name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				m := newMac(t, b.Reader, me(), sam)
				m.expect("Sam", byMobile)
				for _, e := range c.events {
					chat := mt.Chat{Handles: []string{e.with}, Service: e.state.Service}
					if e.with == group {
						chat = mt.Chat{Handles: []string{email}, Group: group}
					}
					row := mt.Row{Text: "hi", State: e.state, Date: b.Now().Add(time.Duration(e.day-50) * 24 * time.Hour)}
					if e.state == received {
						row.From = chat.Handles[0]
					}
					b.Row(row, b.Chat(chat))
				}
				m.expect("Sam", c.want)
			})
		})
	}
}

func TestEvidenceNeverChoosesBetweenPeople(t *testing.T) {
	b := testbed.New(t)
	b.Row(mt.Row{From: "+12025550101", Text: "hi"}, b.Direct("+12025550101"))
	m := newMac(t, b.Reader, card{First: "Alex", Last: "Chen", Mobile: "+12025550101"}, card{First: "Alex", Last: "Ito", Mobile: "+12025550102"})
	m.expect("Alex", "one of: Alex Chen <+12025550101>, Alex Ito <+12025550102>")
}

func TestGroups(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		for _, chat := range []mt.Chat{
			{Group: "SMS;+;chat1", Name: "Climbers"},
			{Group: "SMS;+;chat2", Name: "Café Crew"},
			{Group: "iMessage;+;chat1", Name: "Climbing 🧗"},
			{Group: "iMessage;+;chat2", Name: "Café Crew"},
			{Group: "iMessage;+;chat3", Name: "Family"},
			{Group: "iMessage;+;chat4", Name: "family"},
			{Group: "iMessage;+;chat5", Name: "Jo"},
			{Group: "iMessage;+;chat6", Name: "Sam", Junk: true},
			{Group: "iMessage;+;chat7", Name: "2024"},
			{Group: "iMessage;+;chat8", Name: " "},
		} {
			chat.Handles = []string{"+12025550101", "kim@example.com"}
			b.Must(b.Sleep(t.Context(), time.Minute))
			b.Row(mt.Row{From: "kim@example.com", Text: "hi"}, b.Chat(chat))
		}
		const members = " Sam & kim@example.com"
		m := newMac(t, b.Reader, me("mother", "Family"), card{First: "Sam", Mobile: "202 555 0101"}, card{First: "Jo", Mobile: "102"})
		for typed, want := range map[string]string{
			"climbing":     "Climbing 🧗 <iMessage;+;chat1>" + members,
			" any;+;chat1": "Climbing 🧗 <any;+;chat1>" + members,
			"cafe crew":    "Café Crew <iMessage;+;chat2>" + members,
			"Family":       "one of: Family <iMessage;+;chat3>" + members + ", family <iMessage;+;chat4>" + members,
			"Jo":           "one of: Jo <102>, Jo <iMessage;+;chat5>" + members,
			"2024":         "one of: 2024 <iMessage;+;chat7>" + members + ", <tel:2024>",
			"Sam":          "Sam <202 555 0101>",
			"any;+;chat9":  "<any;+;chat9>",
			"Climbers":     unknown, "Climb": unknown, "Crew": unknown, "Mom": unknown, "": unknown,
		} {
			m.expect(typed, want)
		}

		b.Exec(`UPDATE chat SET display_name = 'Old family' WHERE guid = 'iMessage;+;chat3'`)
		m.expect("Family", "family <iMessage;+;chat4>"+members)

		m.exec(addressbook.Store(""), `DROP TABLE ZABCDRECORD`)
		m.expect("any;+;chat1", "<any;+;chat1> +12025550101 & kim@example.com")
		if _, err := m.Recipient(t.Context(), "Climbing"); !errors.Is(err, reader.ErrReadFailed) {
			t.Errorf("a card could have the group's name, but got %v", err)
		}
	})
}

func TestTheCallingCodeInTheHistory(t *testing.T) {
	b := testbed.New(t)
	b.Exec(`ALTER TABLE message ADD destination_caller_id TEXT`)
	m := newMac(t, b.Reader, me(), card{First: "Sam", Mobile: "2025550101"})
	expect := func(named, other string) {
		t.Helper()
		m.expectName(named, "Sam")
		m.expectName(other, "")
	}
	const american, indian = "+12025550101", "+912025550101"

	b.Row(mt.Row{Text: "hi"}, b.Direct("jo@example.com"))
	expect(american, indian) // by the owner's card
	b.Exec(`UPDATE message SET destination_caller_id = '+919876543210'`)
	expect(indian, american)
	b.Chat(mt.Chat{Handles: []string{"kim@example.com"}, Account: "P:+919876543210"})
	b.Exec(`UPDATE message SET destination_caller_id = NULL`)
	expect(indian, american)
	b.Chat(mt.Chat{Handles: []string{"lee@example.com"}, Account: "P:+447700900123"})
	expect(american, indian) // the history disagrees with itself
}

func TestAHistoryThatCannotBeRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chat.db")
	history := reader.New(path)
	defer history.Close()
	m := newMac(t, history, inTwoStores...)
	m.expect("Sam", isSam) // no history has no groups, and no evidence

	m.must(os.WriteFile(path, []byte(strings.Repeat("damage", 100)), 0o600))
	if _, err := m.Recipient(t.Context(), "Sam"); !errors.Is(err, reader.ErrNotMessages) {
		t.Errorf("a group could have the name, but got %v", err)
	}
	m.expect("+12025550101", isSam)
	m.expect("any;+;chat1", "<any;+;chat1>")
	m.expectName("+12025550101", "Sam")
}
