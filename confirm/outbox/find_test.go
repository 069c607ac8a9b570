package outbox_test

import (
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

func TestFind(t *testing.T) {
	h := newHost(t)
	find := func(m confirm.Message, id, want string) {
		t.Helper()
		e, err := h.box.Find(t.Context(), m)
		if h.expect(e, err, want); e.ID != id {
			t.Errorf("got the entry %q, want %q", e.ID, id)
		}
	}
	find(hi, "", "error:absent")
	h.Next(refuses, late(time.Minute), refuses)
	h.send("refused", "not_sent error:not-sent")
	find(hi, "", "error:absent")

	h.send("late", "unconfirmed no_matching_row")
	h.wait(30 * 24 * time.Hour)
	h.send("refused again", "not_sent error:not-sent")
	find(confirm.Message{To: "(202) 555-0101", Text: "hi"}, "late", "delivered")

	h.do(request("both", confirm.Message{To: person, Text: "hi", Files: []string{"/a/cat.png", "/a/dog.png"}}), "delivered")
	find(hi, "both", "delivered")
	find(confirm.Message{To: person, Files: []string{"/b/dog.png"}}, "both", "delivered")
	find(confirm.Message{To: person, Text: "hi", Files: []string{"/a/cow.png"}}, "", "error:absent")
	find(confirm.Message{To: person, Text: "Hi!"}, "", "error:absent")
	find(confirm.Message{To: "+12025550102", Text: "hi"}, "", "error:absent")
	h.expectCalls(4)
}
