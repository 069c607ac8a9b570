package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader"
)

const (
	waitName = "wait_for_reply"

	// A call ends within 45 s, since clients give up at 60. It waits for waitFor,
	// less the person's time, and has lastLook more to get through a backlog.
	waitFor  = 40 * time.Second
	lastLook = 3 * time.Second
)

type waitArgs struct {
	ID    string   `json:"id" jsonschema:"from the result of send_message"`
	After waitMark `json:"after,omitempty" jsonschema:"the mark of an earlier result for the same id, to get only what came after it"`
}

type waitResult struct {
	Summary string     `json:"summary"`
	Replies []incoming `json:"replies" jsonschema:"oldest first; empty if none has come"`
	Mark    waitMark   `json:"mark" jsonschema:"pass this as after, to wait for more"`
	Send    report     `json:"send" jsonschema:"what has become of the message that was sent"`
}

// An incoming is a message or a reaction from someone else.
type incoming struct {
	Message  reader.Message   `json:"message" jsonschema:"the new message, or the one that was reacted to"`
	Reaction *reader.Reaction `json:"reaction,omitempty" jsonschema:"set if this is a reaction, such as a like"`
}

func (r waitResult) LogValue() slog.Value {
	return slog.GroupValue(slog.Int("replies", len(r.Replies)))
}

func (m messages) waitTool() tool[waitArgs, waitResult] {
	return tool[waitArgs, waitResult]{
		name: waitName, title: "Wait for a reply",
		description: "Get the messages and reactions that have come in a conversation since you sent a message there, " +
			"however long ago that was. If there are none, it waits up to 40 seconds for the first. This never sends. " + readingGuidance,
		describe: m.describeWait, run: m.wait,
	}
}

func conversationOf(e outbox.Entry) reader.Target { return reader.Target{To: e.To, Group: e.Group} }

func (m messages) describeWait(ctx context.Context, a waitArgs) (approval.Action, error) {
	entry, _, err := m.awaitedSend(ctx, a)
	if err != nil {
		return approval.Action{}, err
	}
	action, err := m.describeReading(ctx, conversationOf(entry))
	action.Question = "Let the agent wait for a reply, and read this conversation?"
	return action, err
}

// awaitedSend returns a send that could get a reply, and where to look for one.
func (m messages) awaitedSend(ctx context.Context, a waitArgs) (outbox.Entry, reader.Mark, error) {
	entry, err := m.recheck(ctx, a.ID)
	if err != nil {
		return entry, "", err
	}
	if entry.Result.SafeToRetry() {
		return entry, "", refuse(codeNothingSent, "Nothing went out under this id, so no reply can come.")
	}
	mark, err := a.After.placeFor(a.ID)
	if err == nil && mark == "" {
		mark, err = m.marks.of(ctx, a.ID)
	}
	return entry, mark, err
}

func (m messages) wait(ctx context.Context, _ approval.Call, a waitArgs) (waitResult, error) {
	entry, mark, err := m.awaitedSend(ctx, a)
	if err != nil {
		return waitResult{}, err
	}
	replies, reached, err := m.awaitReplies(ctx, entry, mark)
	if err != nil && len(replies) == 0 {
		return waitResult{}, err
	}
	result := waitResult{Replies: replies, Mark: newWaitMark(a.ID, reached)}
	if now, err := m.recheck(ctx, a.ID); err == nil {
		entry = now
	}
	result.Send = reportOf(entry)
	switch {
	case len(result.Replies) > 0:
		result.Summary = "A reply has come."
	case result.Send.Status.Outcome() != confirm.Succeeded:
		result.Summary = "No new reply has come. What became of the send: " + result.Send.Summary
	default:
		result.Summary = "No new reply has come. Do not send the message again. Tell the person, or call again to go on waiting."
	}
	return result, nil
}

// awaitReplies returns the replies after a mark, and the mark that it reached.
// Both hold even with an error.
func (m messages) awaitReplies(ctx context.Context, sent outbox.Entry, after reader.Mark) ([]incoming, reader.Mark, error) {
	left := max(0, waitFor-spent(ctx))
	ctx, cancel := context.WithTimeout(ctx, left+lastLook)
	defer cancel()
	replies, reached := []incoming{}, after
	until := m.clock.Now().Add(left)
	clock := stoppingClock{m.clock, func() bool { return len(replies) > 0 || !m.clock.Now().Before(until) }}

	for e, err := range m.history.Watch(ctx, reader.WatchOptions{After: after, Target: conversationOf(sent), Clock: clock}) {
		if errors.Is(err, errStopped) {
			return replies, reached, nil
		} else if err != nil {
			return replies, reached, err
		}
		reached = e.Mark
		if isReply(e, sent.Started) {
			replies = append(replies, incoming{e.Message, e.Reaction})
		}
		if len(replies) == maxLimit {
			return replies, reached, nil
		}
	}
	return replies, reached,
		refuse(codeFailed, "The history was not read to its end in time, so a reply may be there. Use "+readHistoryName+" to look for one.")
}

// isReply leaves out what the person wrote, and what was written before the send
// but stored after it, as when a Mac wakes or iCloud puts messages back.
func isReply(e reader.Event, sent time.Time) bool {
	predates := e.Message.Date.Before(sent.Truncate(time.Second)) // an older history has whole seconds
	if e.Reaction != nil {
		// The date is that of the message reacted to, and a new reaction may be to an old message.
		return e.Reaction.Sender != "" && (!e.Old || !predates)
	}
	return !e.Message.FromMe && !predates
}

// A stoppingClock ends a watch, once stop says so, at a moment when the watch has
// yielded all that there is. So several replies come in one result.
type stoppingClock struct {
	confirm.Clock
	stop func() bool
}

var errStopped = errors.New("the wait is over")

func (c stoppingClock) Sleep(ctx context.Context, d time.Duration) error {
	if c.stop() {
		return errStopped
	}
	return c.Clock.Sleep(ctx, d)
}
