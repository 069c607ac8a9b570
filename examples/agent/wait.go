package main

import (
	"context"
	"log/slog"
	"strings"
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
	waitFor   = 40 * time.Second
	lastLook  = 3 * time.Second
	lookEvery = 500 * time.Millisecond
)

type waitArgs struct {
	ID    string `json:"id" jsonschema:"from the result of a send"`
	After string `json:"after,omitempty" jsonschema:"the mark of an earlier result for the same id, to get only what came after it"`
}

// place returns where to go on. A result's mark is the send's id, a colon and a place in
// the history. One of another send is ignored, since it could skip this send's replies.
func (a waitArgs) place() (reader.Mark, error) {
	id, place, ok := strings.Cut(a.After, ":")
	switch {
	case a.After != "" && !ok:
		return "", refuse(codeInvalidInput, "The value of after is not valid: pass the mark of an earlier result, or none.")
	case id != a.ID:
		return "", nil
	}
	return reader.Mark(place), nil
}

type waitResult struct {
	Summary string     `json:"summary"`
	Replies []incoming `json:"replies"` // oldest first
	Mark    string     `json:"mark"`
	Send    report     `json:"send"`
}

// An incoming is a message or a reaction from someone else.
type incoming struct {
	Message  namedMessage   `json:"message"` // the new message, or the one that was reacted to
	Reaction *namedReaction `json:"reaction,omitempty"`
	Changed  bool           `json:"changed,omitempty"`
}

func (n names) incoming(e reader.Event) incoming {
	in := incoming{Message: n.message(e.Message), Changed: e.Changed}
	if e.Reaction != nil {
		in.Reaction = new(n.reaction(*e.Reaction))
	}
	return in
}

func (r waitResult) LogValue() slog.Value {
	return slog.GroupValue(slog.Int("replies", len(r.Replies)))
}

func (m *messages) waitTool() tool[waitArgs, waitResult] {
	return tool[waitArgs, waitResult]{
		name: waitName, title: "Wait for a reply",
		description: "Get what the recipient has written since a message that you sent, however long ago. If there is nothing, it waits up to " +
			"40 seconds. A reaction comes with the message reacted to. A reply that is edited or unsent comes again, as changed. " +
			"This never sends." + readingGuidance,
		describe: m.describeWait, run: m.wait,
	}
}

func (m *messages) describeWait(ctx context.Context, a waitArgs) (approval.Action, error) {
	entry, _, err := m.awaitedSend(ctx, a)
	action := m.reading(ctx, m.recipientOf(ctx, entry))
	action.Question = "Let the agent wait for a reply, and read this conversation?"
	return action, err
}

// awaitedSend returns a send that could get a reply, and where to look for one.
func (m *messages) awaitedSend(ctx context.Context, a waitArgs) (outbox.Entry, reader.Mark, error) {
	entry, err := m.recheck(ctx, a.ID)
	if err != nil {
		return entry, "", err
	}
	if entry.Result.SafeToRetry() {
		return entry, "", refuse(codeNothingSent, "Nothing went out under this id, so no reply can come.")
	}
	place, err := a.place()
	return entry, place, err
}

func (m *messages) wait(ctx context.Context, _ approval.Call, a waitArgs) (waitResult, error) {
	entry, place, err := m.awaitedSend(ctx, a)
	if err != nil {
		return waitResult{}, err
	}
	replies, err := m.awaitReplies(ctx, entry.Result.Ticket, place)
	if err != nil {
		return waitResult{}, err
	}
	if now, err := m.recheck(ctx, a.ID); err == nil {
		entry = now
	}
	summary := "No new reply has come. Do not send the message again. Tell the person, or call again to go on waiting."
	if len(replies) > 0 {
		summary, place = "A reply has come. To get only later ones, pass the mark as after.", replies[len(replies)-1].Mark
	} else if entry.Result.Status.Outcome() != confirm.Succeeded {
		summary = "No new reply has come. What became of the send: " + entry.Result.Summary()
	}
	return waitResult{summary, each(replies, m.names(ctx).incoming), a.ID + ":" + string(place), m.reportOf(ctx, entry)}, nil
}

// awaitReplies returns the replies that there are, up to maxLimit, as soon as there are any.
func (m *messages) awaitReplies(ctx context.Context, sent confirm.Ticket, after reader.Mark) (replies []reader.Event, _ error) {
	left := max(0, waitFor-spent(ctx))
	ctx, cancel := context.WithTimeout(ctx, left+lastLook)
	defer cancel()
	for until := m.clock.Now().Add(left); ; {
		for e, err := range m.history.Replies(ctx, sent, reader.WatchOptions{After: after, Once: true, Clock: m.clock}) {
			switch {
			case len(replies) == maxLimit, err != nil && len(replies) > 0: // the next call goes on from here
				return replies, nil
			case err != nil && ctx.Err() != nil:
				return nil, refuse(codeFailed, "The history was not read to its end in time, so a reply may be there. Call again.")
			case err != nil:
				return nil, err
			}
			replies = append(replies, e)
		}
		if len(replies) > 0 || !m.clock.Now().Before(until) {
			return replies, nil
		}
		_ = m.clock.Sleep(ctx, lookEvery) // the next look minds the context
	}
}
