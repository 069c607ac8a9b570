package main

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(m.Run())
}

func history(t *testing.T, args ...string) (exit cli.Exit, stdout, stderr string) {
	var out, errs strings.Builder
	exit = run(t.Context(), append([]string{"-contacts", t.TempDir()}, args...), &out, &errs)
	return exit, out.String(), errs.String()
}

func standIn(t *testing.T) string {
	b := testbed.New(t)
	chat := b.Direct("+12025550101")
	b.Direct("+912025550101")
	b.Row(mt.Row{Text: "hi", State: mt.State{Sent: true, Delivered: true}}, chat)
	b.Row(mt.Row{Text: "lost", State: mt.State{ErrorCode: 22}}, chat)
	group := b.Chat(mt.Chat{Group: "any;+;chat1", Name: "Climbing", Handles: []string{"ann@example.com", "+12025550101"}})
	b.Must(b.Sleep(t.Context(), time.Minute))
	b.Row(mt.Row{Text: "two\nlines \x1b[2J", From: "ann@example.com", Files: []string{"wall.png"}}, group)
	b.Row(mt.Row{Files: []string{"route.pdf"}, State: mt.State{ErrorCode: 25}}, group)
	return b.Path()
}

func TestOutput(t *testing.T) {
	db := standIn(t)
	for line, want := range map[string]string{
		"chats": `
LAST ACTIVE           GUID                     WITH
2026-01-15T09:01:00Z  any;+;chat1              Climbing (+12025550101, ann@example.com) [1 unread]
2026-01-15T09:00:00Z  iMessage;-;+12025550101  +12025550101
`,
		"read -group iMessage;+;chat1": `
Chat with Climbing (+12025550101, ann@example.com)

2026-01-15T09:01:00Z  ann@example.com (unread)
  two
  lines \x1b[2J
  [file: wall.png, 0 bytes]

2026-01-15T09:01:00Z  me (iMessage, error 25)
  [failed file: route.pdf, 0 bytes]
`,
		"read -to +12025550101 -limit 1": `
Chat with +12025550101
For older messages, add -before 790160400000000000.2

2026-01-15T09:00:00Z  me (iMessage, error 22)
  lost
`,
		"read -to +12025550101 -before 790160400000000000.2": `
Chat with +12025550101

2026-01-15T09:00:00Z  me (iMessage, delivered 2026-01-15T09:00:00Z)
  hi
`,
		"chats -name CLIMB -with ann@example.com -with +12025550101": `
LAST ACTIVE           GUID         WITH
2026-01-15T09:01:00Z  any;+;chat1  Climbing (+12025550101, ann@example.com) [1 unread]
`,
		"chats -unanswered":         "\nFound no chats.\n",
		"search -from +12025550101": "\nFound no messages.\n",
		"search LINES -since 2026-01-15 two -unread -from ann@example.com": `

2026-01-15T09:01:00Z  ann@example.com (unread) in any;+;chat1
  two
  lines \x1b[2J
  [file: wall.png, 0 bytes]
`,
		"check -to +12025550101 -text hi -at 2026-01-15T10:00:00+01:00": "\ndelivered\nThe message was delivered by iMessage.\n",
		"probe": "\nhistory:  " + db + "\nfound:    true\nreadable: true\nschema:   macOS 15 or later\n",
	} {
		args := append([]string{"-db", db}, strings.Fields(line)...)
		exit, stdout, stderr := history(t, args...)
		if diff := cmp.Diff(want, "\n"+stdout); diff != "" || exit != cli.OK || stderr != "" {
			t.Errorf("%s: exit %d, %q (-want +got):\n%s", line, exit, stderr, diff)
		}
		for _, args := range [][]string{append([]string{"-json"}, args...), append(args, "-json")} {
			if _, stdout, _ := history(t, args...); !json.Valid([]byte(stdout)) {
				t.Errorf("%q printed no JSON: %s", args, stdout)
			}
		}
	}
}

func TestExitCodes(t *testing.T) {
	db := standIn(t)
	const at = " -at 2026-01-15T09:00:00Z"
	for _, c := range []struct {
		line string
		exit cli.Exit
		says string
	}{
		{"-h", cli.OK, "exit codes"},
		{"check -h", cli.OK, "-at time"},
		{"", cli.Usage, "name a command"},
		{"chats -bogus", cli.Usage, "-bogus"},
		{"chats -limit -1", cli.Usage, "1 to 1000"},
		{"chats extra", cli.Usage, "flags only"},
		{"chats -db=", cli.Usage, "-db"},
		{"read", cli.Usage, "-to or -group"},
		{"read -to +12025550101 -chat x", cli.Usage, "exactly one"},
		{"chats -with 2025550101", cli.Failed, "+12025550101 or +912025550101"},
		{"search -since noon", cli.Usage, "2026-01-15"},
		{"search nothing", cli.OK, "Found no messages."},
		{"watch -chat nope", cli.Failed, "no such chat"},
		{"watch -after last", cli.Usage, "the mark is not valid"},
		{"watch -db missing.db", cli.Failed, "check the path"},
		{"read -to Mum", cli.Usage, "phone number"},
		{"read -to 2025550101", cli.Failed, "+12025550101 or +912025550101"},
		{"read -to bob@example.com", cli.Failed, "no such chat"},
		{"check -to +12025550101 -text hi", cli.Usage, "-at needs"},
		{"check -to +12025550101" + at, cli.Usage, "empty"},
		{"check -to +12025550101 -text lost" + at, cli.Failed, "not_delivered"},
		{"check -group any;+;chat1 -file route.pdf" + at, cli.Failed, "error 25"},
		{"check -to +12025550101 -text never" + at, cli.Unknown, "unconfirmed (no_matching_row)"},
		{"check -to +12025550101 -text hi -at 2026-01-15T09:30", cli.Unknown, "from 2026-01-15 09:30:00 to 2026-01-15 09:40:00, local time"},
		{"check -to +12025550101 -text hi -at noon", cli.Usage, "2026-01-15 09:00"},
		{"check -db missing.db -to +12025550101 -text hi" + at, cli.Unknown, "store_not_found"},
		{"probe -db missing.db", cli.Failed, "check the path"},
	} {
		exit, stdout, stderr := history(t, append([]string{"-db", db}, strings.Fields(c.line)...)...)
		if exit != c.exit || !strings.Contains(stdout+stderr, c.says) {
			t.Errorf("%s: exit %d, want %d and %q in:\n%s%s", c.line, exit, c.exit, c.says, stdout, stderr)
		}
	}
}

func TestAnEmptySelectorIsNotAllConversations(t *testing.T) {
	db := standIn(t)
	for _, line := range []string{
		"read -to", "search -to", "search -group", "search -chat", "search -words", "search -from", "read -from", "search",
		"watch -to", "watch -group", "watch -chat", "chats -name", "chats -with",
	} {
		for _, empty := range []string{"", " "} {
			exit, stdout, stderr := history(t, append(strings.Fields(line), empty, "-db", db)...)
			if exit != cli.Usage || stdout != "" || !strings.Contains(stderr, "it is empty") {
				t.Errorf("%s %q: exit %d:\n%s%s", line, empty, exit, stdout, stderr)
			}
		}
	}
}

// lively returns a history with one of each thing that a message can be, and
// the mark of its beginning.
func lively(t *testing.T) (db, mark string) {
	const sam = "+12025550101"
	b := testbed.New(t)
	start, err := b.Reader.Mark(t.Context())
	b.Must(err)
	chat, read := b.Direct(sam), mt.State{Sent: true, Delivered: true, Read: true}
	lunch := b.Row(mt.Row{Text: "Lunch?", State: read}, chat)
	b.Row(mt.Row{From: sam, Reaction: mt.Reaction{To: lunch, Kind: "like"}}, chat)
	b.Row(mt.Row{From: sam, Subject: "Gate code", Text: "4417", ReplyTo: lunch, Edited: true, State: read}, chat)
	b.Row(mt.Row{From: sam, Unsent: true, State: read}, chat)
	b.Row(mt.Row{From: sam, App: "com.example.poll", Date: b.Now().Add(-time.Hour), State: read}, chat)
	b.Row(mt.Row{Text: "Later", Files: []string{"a.txt"}, Folder: "/files", Kind: mt.Scheduled, Date: b.Now().Add(time.Hour)}, chat)
	return b.Path(), string(start)
}

func TestReadShowsWhatAMessageIs(t *testing.T) {
	db, _ := lively(t)
	_, stdout, _ := history(t, "-db", db, "read", "-chat", "iMessage;-;+12025550101")
	const want = `Chat with +12025550101

2026-01-15T08:00:00Z  +12025550101
  [card: com.example.poll]

2026-01-15T09:00:00Z  me (iMessage, read 2026-01-15T09:00:00Z)
  Lunch?
  [reaction: like from +12025550101]

2026-01-15T09:00:00Z  +12025550101 (edited)
  [reply to: Lunch?]
  [subject: Gate code]
  4417

2026-01-15T09:00:00Z  +12025550101
  [unsent]

2026-01-15T10:00:00Z  me (iMessage, scheduled)
  Later
  [file: a.txt, 0 bytes, at /files/a.txt]
`
	if diff := cmp.Diff(want, stdout); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestUnanswered(t *testing.T) {
	db, _ := lively(t)
	if _, stdout, _ := history(t, "-db", db, "chats", "-unanswered"); !strings.HasSuffix(stdout, "+12025550101 [unanswered]\n") {
		t.Errorf("got:\n%s", stdout)
	}
}

func TestWatch(t *testing.T) {
	db, mark := lively(t)
	watch := func(args ...string) (stdout, stderr string) {
		var out, errs strings.Builder
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		untilLater := writerFunc(func(p []byte) (int, error) {
			if strings.Contains(string(p), "Later") {
				cancel()
			}
			return out.Write(p)
		})
		if exit := run(ctx, append([]string{"-db", db, "-contacts", t.TempDir(), "watch"}, args...), untilLater, &errs); exit != cli.OK {
			t.Errorf("exit %d: %s", exit, &errs)
		}
		return out.String(), errs.String()
	}

	stdout, stderr := watch("-after", mark, "-to", "(202) 555-0101")
	for _, want := range []string{`+12025550101 reacted with like to "Lunch?"`, "in iMessage;-;+12025550101 [dated before earlier ones]", "add -after m2."} {
		if !strings.Contains(stdout+stderr, want) {
			t.Errorf("want %q in:\n%s%s", want, stdout, stderr)
		}
	}

	stdout, _ = watch("-json", "-after", mark)
	lines := strings.Split(strings.TrimSpace(stdout), "\n")
	var fifth reader.Event
	if len(lines) != 6 || json.Unmarshal([]byte(lines[4]), &fifth) != nil {
		t.Fatalf("want 6 lines of JSON:\n%s", stdout)
	}
	if stdout, _ = watch("-json", "-after", string(fifth.Mark)); stdout != lines[5]+"\n" {
		t.Errorf("after the fifth mark:\n%s", stdout)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestEveryRealChatCanBeRead(t *testing.T) {
	for name, want := range map[string][]string{
		"el-capitan.db": {"Noter test"}, "ventura.db": {"[file: "},
		"ios-13.db": {", delivered 20"}, "ios-14.db": {"[reply to: ", ", read 20"},
	} {
		db := samples.History(t, name)
		_, list, _ := history(t, "-db", db, "-json", "chats")
		var chats []reader.Chat
		if err := json.Unmarshal([]byte(list), &chats); err != nil {
			t.Fatal(err)
		}
		var all strings.Builder
		for _, chat := range chats {
			exit, stdout, stderr := history(t, "-db", db, "read", "-chat", chat.GUID, "-limit", "1000")
			if all.WriteString(stdout); exit != cli.OK {
				t.Errorf("%s, %s: %s", name, chat.GUID, stderr)
			}
		}
		for _, s := range want {
			if !strings.Contains(all.String(), s) {
				t.Errorf("%s: no chat shows %q", name, s)
			}
		}
	}
}

func TestSamples(t *testing.T) {
	old, current := samples.History(t, "el-capitan.db"), samples.History(t, "sequoia.db")
	for want, args := range map[string][]string{
		"delivered\n":    {"-db", old, "check", "-to", "07700 900101", "-text", "Noter test", "-at", "2015-11-22T23:01:12Z"},
		"+447700900101":  {"-db", old, "chats"},
		"  Noter test\n": {"-db", old, "read", "-to", "07700 900101"},
		"macOS 10.11":    {"-db", old, "probe"},
		"no chats":       {"-db", current, "chats"},
		"[]":             {"-db", current, "-json", "chats"},
		"macOS 15":       {"-db", current, "probe"},
	} {
		if exit, stdout, stderr := history(t, args...); exit != cli.OK || !strings.Contains(stdout, want) {
			t.Errorf("%q: exit %d, want %q in:\n%s%s", args, exit, want, stdout, stderr)
		}
	}
}
