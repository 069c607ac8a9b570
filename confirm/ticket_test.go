package confirm_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func roundTrip(t testing.TB, ticket confirm.Ticket) (back confirm.Ticket) {
	t.Helper()
	if err := json.Unmarshal(marshal(t, ticket), &back); err != nil {
		t.Fatal(err)
	}
	return back
}

func marshal(t testing.TB, v json.Marshaler) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// format1 returns a stored ticket for "see https://example.com" and a.png. Its
// check saw the text sent.
func format1(t testing.TB) string {
	data, err := os.ReadFile("testdata/ticket-format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		t.Fatal(err)
	}
	return compact.String()
}

func TestFormat1StillChecks(t *testing.T) {
	s := newStage(testbed.New(t))
	var ticket confirm.Ticket
	s.Must(json.Unmarshal([]byte(format1(t)), &ticket))
	if got := string(marshal(t, ticket)); got != format1(t) {
		t.Errorf("written back as %s", got)
	}
	s.say("older", delivered)
	s.Exec("UPDATE message SET guid = 'ROW-2' WHERE ROWID = ?", s.say("edited since", delivered))
	s.Row(mt.Row{Files: []string{"a.png"}, State: delivered}, s.chat)
	if r := s.Checker.Recheck(t.Context(), ticket); r.Status != confirm.Delivered || r.GUID != "ROW-2" || !r.TimedOut {
		t.Errorf("Recheck = %s", marshal(t, r))
	}

	fresh, err := confirm.NewTicket(confirm.Message{To: person, Text: "see https://example.com", Files: []string{"a.png"}}, 1, s.Now())
	s.Must(err)
	if start := strings.TrimSuffix(string(marshal(t, fresh)), "}"); !strings.HasPrefix(format1(t), start) {
		t.Errorf("the same message now gives %s", start)
	}
}

func TestDamagedTicketsAreRefused(t *testing.T) {
	for _, c := range []struct{ from, to, cause string }{
		{`"format":1`, `"format":2`, "upgrade"},
		{`"format":1,`, ``, "no format version"},
		{`"format":1`, `"format":1,"unsent":"not_sent"`, "nothing was sent"},
		{format1(t), `{"format":1,"unsent":"delivered"}`, "nothing was sent"},
		{format1(t), `[]`, "not the JSON"},
		{person, "a secret name", "recipient"},
		{`"format":1`, `"format":1,"group":"any;+;secret"`, "recipient"},
		{`"started"`, `"x"`, "start time"},
		{`"started":"2026`, `"started":"secret`, "not the JSON"},
		{`"basis":"baseline"`, `"basis":"date"`, "baseline"},
		{`"basis":"baseline",`, ``, "baseline"},
		{`"baseline":1`, `"baseline":-1`, "baseline"},
		{`"answer":"rows"`, `"answer":"secret"`, "answer"},
		{`"answer":"rows",`, ``, "rows"},
		{`"kind":"text"`, `"kind":"link"`, "pieces"},
		{`"kind":"link"`, `"kind":"file"`, "pieces"},
		{`"kind":"file"`, `"kind":"words"`, "pieces"},
		{`"kind":"file",`, ``, "pieces"},
		{`{"kind":"file"`, strings.Repeat(`{"kind":"file","digest":"`+strings.Repeat("ab", 32)+`"},`, 100) + `{"kind":"file"`, "more pieces"},
		{`{"kind":"file"`, strings.Repeat(`{"kind":"link","digest":"`+strings.Repeat("ab", 32)+`"},`, 2) + `{"kind":"file"`, "more pieces"},
		{`"digest"`, `"x"`, "pieces"},
		{`"digest":"`, `"digest":"00`, "not the JSON"},
		{`"pieces":[0]`, `"pieces":[0,4]`, "rows"},
		{`"pieces":[0]`, `"pieces":[0,-1]`, "rows"},
		{`"pieces":[0],"decides":[0]`, `"pieces":[]`, "rows"},
		{`"decides":[0]`, `"decides":[3]`, "rows"},
		{`"sent":true`, `"error_code":22`, "rows"},
	} {
		var ticket confirm.Ticket
		err := json.Unmarshal([]byte(strings.Replace(format1(t), c.from, c.to, 1)), &ticket)
		if err == nil || !strings.Contains(err.Error(), c.cause) || strings.Contains(err.Error(), "secret") || ticket != (confirm.Ticket{}) {
			t.Errorf("with %.40s as %s: error %v, want one about %q", c.from, c.to, err, c.cause)
		}
	}
}

func TestZeroTicketSurvivesJSON(t *testing.T) {
	if back := roundTrip(t, confirm.Ticket{}); back != (confirm.Ticket{}) {
		t.Errorf("got %s", marshal(t, back))
	}
}

func TestNewTicketRefuses(t *testing.T) {
	now := time.Unix(1e9, 0)
	_, noText := confirm.NewTicket(confirm.Message{To: person}, 1, now)
	_, negative := confirm.NewTicket(hi, -1, now)
	_, noTime := confirm.NewTicket(hi, 1, time.Time{})
	for cause, err := range map[string]error{"empty": noText, "negative": negative, "start time": noTime} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("error %v, want one about %q", err, cause)
		}
	}
}

func FuzzTicketJSON(f *testing.F) {
	f.Add([]byte(format1(f)))
	f.Add([]byte(`{"format":1,"unsent":"cancelled"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var ticket confirm.Ticket
		if json.Unmarshal(data, &ticket) != nil {
			return
		}
		r := ticket.Result()
		stored := marshal(t, ticket)
		if r.Status.Outcome() == confirm.Succeeded && !bytes.Contains(stored, []byte(`"rows":[`)) {
			t.Errorf("success without a row: %s", stored)
		}
		back := roundTrip(t, ticket)
		if !bytes.Equal(stored, marshal(t, back)) || !bytes.Equal(marshal(t, r), marshal(t, back.Result())) {
			t.Errorf("%s came back as %s", stored, marshal(t, back))
		}
		if again := new(confirm.Checker).Recheck(t.Context(), ticket); again.SafeToRetry() != r.SafeToRetry() {
			t.Errorf("Recheck turned %s into %s", r.Status, again.Status)
		}
	})
}
