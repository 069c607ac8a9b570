package reader_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"howett.net/plist"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/archive"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const filePlace = "\uFFFC"

func setBody(b *testbed.Bed, row mt.RowID, runs ...archive.Run) {
	b.Exec("UPDATE message SET attributedBody = ? WHERE ROWID = ?", archive.Of(runs...), row)
}

func searchFor(b *testbed.Bed, words string) []reader.Message {
	return must(b.Reader.Search(b.T.Context(), reader.Filter{Words: words})).Messages
}

func TestRealRowsOfSeveralBubbles(t *testing.T) {
	var want struct {
		Rows []struct {
			ROWID       int64
			FromMe      bool `json:"is_from_me"`
			Bubbles     []string
			Edited      bool
			UnsentParts []int `json:"unsent_parts"`
			Parts       []struct{ Kind string }
		}
	}
	if err := json.Unmarshal(samples.Read(t, "current/parts.json"), &want); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "chat.db")
	write(t, path, samples.Read(t, "current/parts.db"))
	r, db := open(t, path), must(sqlite.Open(path, "mode=ro"))
	defer db.Close()
	messages := must(r.Messages(t.Context(), reader.Target{To: person}, 0, "")).Messages
	if len(messages) != len(want.Rows) || len(messages) != 10 {
		t.Fatalf("got %d messages, want %d", len(messages), len(want.Rows))
	}
	for _, row := range want.Rows {
		var guid string
		if err := db.QueryRow("SELECT guid FROM message WHERE ROWID = ?", row.ROWID).Scan(&guid); err != nil {
			t.Fatal(err)
		}
		m, files := messages[slices.IndexFunc(messages, func(m reader.Message) bool { return m.GUID == guid })], 0
		for _, part := range row.Parts {
			if part.Kind == "attachment" {
				files++
			}
		}
		const layout = "%q, from me %t, edited %t, unsent %t, %d files"
		got := fmt.Sprintf(layout, m.Text, m.FromMe, m.Edited, m.Unsent, len(m.Attachments))
		if want := fmt.Sprintf(layout, strings.Join(row.Bubbles, "\n"), row.FromMe, row.Edited, len(row.UnsentParts) == len(row.Parts), files); got != want {
			t.Errorf("row %d: got %s, want %s", row.ROWID, got, want)
		}
		if len(row.Bubbles) > 1 {
			ticket := must(confirm.NewTicket(confirm.Message{To: person, Text: strings.Join(row.Bubbles, "")}, 0, m.Date))
			if result := (&confirm.Checker{History: r}).Recheck(t.Context(), ticket); result.Reason != confirm.NoMatchingRow {
				t.Errorf("row %d confirms its bubbles as one text: %s", row.ROWID, result.Summary())
			}
		}
	}
}

func TestBubbles(t *testing.T) {
	type runs = []archive.Run
	for _, c := range []struct {
		name     string
		runs     runs
		text     string // the column
		want     string
		confirms bool // a send of "12"
	}{
		{"one bubble in two styles", runs{{Text: "1"}, {Text: "2"}}, "", "12", true},
		{"a caption", runs{{Text: filePlace}, {Text: "12", Part: 1}}, "", "12", true},
		{"a file between two", runs{{Text: "1"}, {Text: filePlace, Part: 1}, {Text: "2", Part: 2}}, "", "1\n2", false},
		{"an unsent bubble between two", runs{{Text: "1"}, {Text: "2", Part: 2}}, "", "1\n2", false},
		{"the same, with the text column", runs{{Text: "1"}, {Text: "2", Part: 2}}, "12", "1\n2", false},
		{"only the text column", nil, "1" + filePlace + filePlace + "2", "1\n2", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				setBody(b, b.Row(mt.Row{State: delivered}, b.Direct(person)), c.runs...)
				b.Exec("UPDATE message SET text = ?", c.text)
				if got := lastMessage(b).Text; got != c.want || len(searchFor(b, "12")) == 1 != c.confirms || len(searchFor(b, "2 1")) != 1 {
					t.Errorf("got %q, want %q, and a search to agree", got, c.want)
				}
				for text, want := range map[string]bool{"12": c.confirms, "1\n2": false, "1": false} {
					r := b.Checker.Recheck(t.Context(), must(confirm.NewTicket(confirm.Message{To: person, Text: text}, 0, b.Now())))
					if r.Status == confirm.Delivered != want {
						t.Errorf("a send of %q: %s", text, r.Summary())
					}
				}
			})
		})
	}
}

func TestAVoiceMessageWhoseFileIsNeverJoined(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		id := b.Row(mt.Row{Files: []string{"Audio.caf"}, State: delivered}, b.Direct(person))
		setBody(b, id, archive.Run{Text: filePlace, File: "F", Transcript: "Meet at the Café"})
		b.Exec("UPDATE attachment SET guid = 'F'")
		for _, change := range []string{"SELECT 'it is both joined and named'", "UPDATE message_attachment_join SET message_id = 99"} {
			b.Exec(change)
			found := searchFor(b, "cafe meet")
			if len(found) != 1 || found[0].Transcript != "Meet at the Café" || found[0].Text != "" || len(found[0].Attachments) != 1 {
				t.Errorf("%s: got %#v", change, found)
			}
		}
		if found := searchFor(b, "IMAudioTranscription"); len(found) > 0 {
			t.Error("the attribute's name was found")
		}
		ticket := must(confirm.NewTicket(confirm.Message{To: person, Files: []string{"Audio.caf"}}, 0, b.Now()))
		if r := b.Checker.Recheck(t.Context(), ticket); r.Status != confirm.Delivered {
			t.Error(r.Summary())
		}
	})
}

func TestEditsAndUnsendsGoByTheSummary(t *testing.T) {
	type summary map[string]any
	encode := func(s summary) []byte { return must(plist.Marshal(s, plist.BinaryFormat)) }
	unsend := encode(summary{"rp": []int{1}})
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		b.AddColumn("message", "message_summary_info")
		for _, c := range []struct {
			name, text     string
			summary        []byte
			edited, unsent bool
		}{
			{"one bubble unsent", "a", unsend, false, false},
			{"the last bubble unsent", "", unsend, false, true},
			{"one edited, and another unsent", "a", encode(summary{"ep": []int{0}, "rp": []int{1}}), true, false},
			{"the edited one unsent", "a", encode(summary{"ep": []int{1}, "rp": []int{1}}), false, false},
			{"only the edit's history", "a", encode(summary{"ec": summary{"0": []string{"b"}}, "rp": []int{1}}), true, false},
			{"a summary of something else", "a", encode(summary{"ust": true}), true, false},
			{"a damaged summary", "a", unsend[:len(unsend)-1], true, false},
		} {
			id := say(b, mt.Row{Text: c.text, Edited: true}, b.Direct(person))
			b.Exec("UPDATE message SET message_summary_info = ? WHERE ROWID = ?", c.summary, id)
			if m := lastMessage(b); m.Edited != c.edited || m.Unsent != c.unsent || m.Text != c.text {
				t.Errorf("%s: %q, edited %t, unsent %t", c.name, m.Text, m.Edited, m.Unsent)
			}
		}
	})
}

func TestVotesAndStickersAreReactions(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		poll, o := b.Row(mt.Row{Text: "poll"}, chat), markOf(b)
		for _, typ := range []int{2001, 4000, 1000, 4000, 1000, 3007} {
			id := b.Row(mt.Row{From: person, Text: filePlace, Reaction: mt.Reaction{To: poll}}, chat)
			b.Exec("UPDATE message SET associated_message_type = ? WHERE ROWID = ?", typ, id)
		}
		var kinds []string
		for _, r := range lastMessage(b).Reactions {
			kinds = append(kinds, r.Kind)
		}
		if got := strings.Join(kinds, " "); got != "like sticker vote sticker" {
			t.Errorf("got %q", got)
		}
		expectStory(t, watch(b, b.Reader, o, time.Second), "poll+like poll+vote poll+sticker poll+vote poll+sticker")
	})
}
