package main

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// waited is a waitResult as a client reads it.
type waited struct {
	waitResult
	Send confirm.Result `json:"send"`
}

func (c *client) waitForReply(args object, answers ...answer) (r waited) {
	c.t.Helper()
	got := c.call(waitName, args, answers...)
	if got.Verdict.IsError {
		c.t.Fatal(got.Text)
	}
	must(c.t, json.Unmarshal(got.JSON, &r))
	return r
}

// said returns the text of each reply, or the kind of a reaction.
func (r waitResult) said() (all []string) {
	for _, in := range r.Replies {
		if in.Reaction != nil {
			all = append(all, in.Reaction.Kind)
		} else {
			all = append(all, in.Message.Text)
		}
	}
	return all
}

func TestAReplyOutlastsARestart(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := start(t, setup{protocol: protocol})
		sent := c.expect(sentOnly, sendName, object{"to": android, "text": words, "service": "sms"}, forChat)
		c.kill()
		c.stop()

		c = start(t, setup{protocol: protocol, state: c.state})
		c.expect(refused("approval_denied"), waitName, object{"id": sent.ID}, deny)
		got := c.waitForReply(object{"id": sent.ID}, once)
		equal(t, "the replies", []string{"Got it, thanks."}, got.said())
		equal(t, "the outcome", "sent by SMS", string(got.Send.Status)+" by "+got.Send.Service)
		c.hasSent(1)
	})
}

func TestWaitingGoesOnFromAMark(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	sent := c.expect(delivered, sendName, to(answering), forChat)
	first := c.waitForReply(object{"id": sent.ID, "after": nil}, forChat) // the grant to send is none to read
	equal(t, "the replies", []string{"like", "See you there!"}, first.said())
	equal(t, "asked again", first.said(), c.waitForReply(object{"id": sent.ID}).said())

	none := c.waitForReply(object{"id": sent.ID, "after": first.Mark})
	equal(t, "after them", nil, none.said())
	equal(t, "it says so", true, strings.HasPrefix(none.Summary, "No new reply"))

	c.addChat(messagestest.Chat{Handles: []string{answering}}, messagestest.Row{From: answering, Text: "Or one?"})
	equal(t, "a later one", []string{"Or one?"}, c.waitForReply(object{"id": sent.ID, "after": none.Mark}).said())
	for _, bad := range []string{"?", sent.ID + ":?"} {
		got := c.expect(refused(invalid), waitName, object{"id": sent.ID, "after": bad})
		equal(t, "a bad mark", true, strings.Contains(got.Summary, "is not valid"))
	}
}

func TestAnEditedReplyComesAgain(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	sent := c.expect(delivered, sendName, to("Mom"), once)
	first := c.waitForReply(object{"id": sent.ID}, forChat)
	equal(t, "who liked it, and who wrote", []string{"Mom", "Mom"}, []string{first.Replies[0].Reaction.SenderName, first.Replies[1].Message.SenderName})

	row, err := strconv.Atoi(c.column("chat.db", "SELECT max(ROWID) FROM message")[0])
	must(t, err)
	c.edit(func(m *messagestest.Messages) {
		must(t, errors.Join(m.Sleep(t.Context(), time.Minute), m.Edit(messagestest.RowID(row), "No, sorry")))
	})
	edited := c.waitForReply(object{"id": sent.ID, "after": first.Mark})
	equal(t, "the reply", []string{"No, sorry"}, edited.said())
	equal(t, "it is marked", true, edited.Replies[0].Changed)
	equal(t, "after that", nil, c.waitForReply(object{"id": sent.ID, "after": edited.Mark}).said())
}

func TestAnEarlierSendsMarkBringsNoEarlierReplies(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	first := c.expect(delivered, sendName, to(answering), forChat)
	stale := c.waitForReply(object{"id": first.ID}, forChat).Mark
	c.expect(delivered, sendName, object{"to": answering, "text": "Second"})
	third := c.expect(delivered, sendName, object{"to": answering, "text": "Third"})
	got := c.waitForReply(object{"id": third.ID, "after": stale})
	equal(t, "the replies", []string{"like", "See you there!"}, got.said())
	equal(t, "what was liked", "Third", got.Replies[0].Message.Text)
}

// A Mac that wakes stores the messages of the night, while a send writes no row.
func TestAMessageStoredLateIsNoReply(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.call(sendName, object{"to": silent, "text": "First"}, once) // the demo's clock goes on, and its history does not
	sent := c.call(sendName, to(silent), once)
	c.addChat(messagestest.Chat{Handles: []string{silent}},
		messagestest.Row{From: silent, Text: "before", Date: time.Date(2026, time.January, 15, 9, 0, 1, 0, time.UTC)},
		messagestest.Row{From: silent, Text: "after", Date: time.Date(2026, time.January, 15, 10, 0, 0, 0, time.UTC)})
	equal(t, "the replies", []string{"after"}, c.waitForReply(object{"id": sent.ID}, once).said())
}

func TestWhatIsNoReply(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	toAlice := c.expect(delivered, sendName, to(alice), once) // who wrote before that, at the same time of day
	toGroup := c.expect(delivered, sendName, object{"group": bookClub, "text": words}, once)
	c.addChat(messagestest.Chat{Handles: []string{alice}},
		messagestest.Row{Text: "the person's own"},
		messagestest.Row{Reaction: messagestest.Reaction{To: 1}},
		messagestest.Row{From: alice, Text: "put back by iCloud", Date: time.Date(2020, time.May, 1, 0, 0, 0, 0, time.UTC)})
	c.addChat(messagestest.Chat{Group: bookClub}, messagestest.Row{From: alice, Text: "in the group"})

	equal(t, "from her", nil, c.waitForReply(object{"id": toAlice.ID}, forChat).said())
	equal(t, "from the group, which asks anew", []string{"in the group"}, c.waitForReply(object{"id": toGroup.ID}, once).said())
}

func TestAWaitTellsOfASendThatFailed(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	failed := c.call(sendName, to(android), once)
	if got := c.waitForReply(object{"id": failed.ID}, once); !strings.Contains(got.Summary, "was not delivered") {
		t.Errorf("the summary hides the failure: %s", got.Summary)
	}
}

func TestWaitsThatGetNoCard(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	unsent := c.call(sendName, to(refusing), once)
	c.expect(refused(invalid), waitName, object{"id": nil})
	c.expect(refused("unknown_send"), waitName, object{"id": ""})
	c.expect(refused("unknown_send"), waitName, object{"id": "made-up"})
	c.expect(refused("nothing_sent"), waitName, object{"id": unsent.ID})
}

func TestAnyStoredSendCanBeWaitedFor(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	sent := c.sendBehindItsBack(t.Context(), confirm.Message{To: alice, Text: words})
	c.addChat(messagestest.Chat{Handles: []string{alice}}, messagestest.Row{From: alice, Text: "Yes", Date: sent.Started.Add(time.Second)})
	equal(t, "the replies", []string{"Yes"}, c.waitForReply(object{"id": sent.ID}, once).said())
}

// The demo's clock never waits, so this runs on the computer's, in a bubble.
func TestHowLongAWaitTakes(t *testing.T) {
	const never = time.Hour
	for name, tc := range map[string]struct {
		atTheCard, replyAfter, takes time.Duration
		replies                      int
	}{
		"no reply":                   {0, never, 40 * time.Second, 0},
		"a reply ends it":            {0, 20*time.Second - 1, 20 * time.Second, 1},
		"the person's time counts":   {30 * time.Second, never, 10 * time.Second, 0},
		"it still looks once, later": {2 * time.Minute, time.Minute, 0, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(25 * 365 * 24 * time.Hour) // a bubble starts before Apple's dates do
			bed := testbed.Live(t)
			chat, called := bed.Direct(alice), time.Now()
			sent, err := confirm.NewTicket(confirm.Message{To: alice, Text: words}, 0, called)
			must(t, err)
			bed.After(tc.replyAfter, func() { bed.Row(messagestest.Row{From: alice, Text: "Yes"}, chat) })
			time.Sleep(tc.atTheCard)

			m, began := messages{mac: mac{history: bed.Reader, clock: bed}}, time.Now()
			replies, err := m.awaitReplies(withBegan(t.Context(), called), sent, "")
			must(t, err)
			equal(t, name+": it takes", tc.takes, time.Since(began))
			equal(t, name+": replies", tc.replies, len(replies))

			gone, cancel := context.WithCancel(t.Context())
			cancel()
			_, err = m.awaitReplies(gone, sent, "")
			equal(t, "a wait that is cut off does not pass for silence", true, err != nil)
		})
	}
}
