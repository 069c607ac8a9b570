package main

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
)

const searchMessagesName = "search_messages"

type messageSearchArgs struct {
	Words string `json:"words,omitempty" jsonschema:"plain words that must all occur, in any order and any case"`
	conversationArgs
	Since  string `json:"since,omitempty" jsonschema:"from this time on: 2026-01-15, or 2026-01-15T09:00:00Z; local time unless it has a zone"`
	Until  string `json:"until,omitempty" jsonschema:"before this time; a date alone means the start of that day"`
	Unread bool   `json:"unread,omitempty" jsonschema:"only messages that the person has not read"`
	pageArgs
}

func (a messageSearchArgs) filter() (reader.Filter, error) {
	since, sinceErr := parseTime("since", a.Since)
	until, untilErr := parseTime("until", a.Until)
	f := reader.Filter{Target: a.target(), Words: a.Words, Since: since, Until: until, Unread: a.Unread, Limit: a.Limit, Before: a.Before}
	if !until.IsZero() && !since.Before(until) {
		return f, refuse(codeInvalidInput, "Give a since that is before until. For one whole day, until is the next day.")
	}
	return f, cmp.Or(sinceErr, untilErr, checkLimit(a.Limit))
}

func parseTime(argument, s string) (time.Time, error) {
	var t cli.DayOrTime
	if strings.TrimSpace(s) != "" && t.Set(s) != nil {
		return time.Time{}, refuse(codeInvalidInput, "Give "+argument+" as a date, such as 2026-01-15, or with a time, such as 2026-01-15T09:00:00Z.")
	}
	return time.Time(t), nil
}

type foundMessages struct {
	Messages []reader.Message `json:"messages" jsonschema:"the latest that match, oldest first"`
	Older    reader.Cursor    `json:"older,omitempty" jsonschema:"if more match, pass this as before"`
}

func (f foundMessages) LogValue() slog.Value {
	return slog.GroupValue(slog.Int("messages", len(f.Messages)))
}

func (m messages) messageSearchTool() tool[messageSearchArgs, foundMessages] {
	return tool[messageSearchArgs, foundMessages]{
		name: searchMessagesName, title: "Search messages",
		description: "Find messages by their words, by date, or because they are unread. " +
			"It searches all conversations, unless to, group or chat names one. " + readingGuidance,
		describe: m.describeSearch, run: m.searchMessages,
	}
}

// searchAll has a scope of its own, so that no grant for one conversation, or for
// the list of them, covers it.
var searchAll = approval.Action{
	Capability: "desktop.messaging.read", Operation: "search_messages", Resource: "messages:all",
	Title: "Search all your messages", Question: "Let the agent search all of your conversations?",
	Covers: "searching and reading all of your conversations",
}

func (m messages) describeSearch(ctx context.Context, a messageSearchArgs) (approval.Action, error) {
	action := searchAll
	f, err := a.filter()
	if err == nil && f.Target != (reader.Target{}) {
		action, err = m.describeReading(ctx, f.Target)
		action.Question = "Let the agent search this conversation?"
	}
	words := a.Words
	if strings.TrimSpace(words) == "" {
		words = "none, so any message matches"
	}
	action.Preview = append(action.Preview, filled(
		approval.Field{Label: "Words", Value: words},
		approval.Field{Label: "Since", Value: a.Since},
		approval.Field{Label: "Until", Value: a.Until})...)
	if a.Unread {
		action.Preview = append(action.Preview, approval.Field{Label: "Only", Value: "unread messages"})
	}
	return action, err
}

func (m messages) searchMessages(ctx context.Context, _ approval.Call, a messageSearchArgs) (foundMessages, error) {
	f, err := a.filter()
	if err != nil {
		return foundMessages{}, err
	}
	page, err := m.history.Search(ctx, f)
	return foundMessages{page.Messages, page.Older}, err
}
