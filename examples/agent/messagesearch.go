package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
)

const searchMessagesName = "search_messages"

type messageSearchArgs struct {
	Words string `json:"words,omitempty" jsonschema:"plain words that must all occur, in any order and any case"`
	From  string `json:"from,omitempty" jsonschema:"a name, phone number or email address: only what that person wrote, in groups too"`
	conversationArgs
	Since  string `json:"since,omitempty" jsonschema:"from this time on: 2026-01-15, or 2026-01-15T09:00:00Z; local time unless it has a zone"`
	Until  string `json:"until,omitempty" jsonschema:"before this time; a date alone means the start of that day"`
	Unread bool   `json:"unread,omitempty" jsonschema:"only messages that the person has not read"`
	pageArgs
}

func (a messageSearchArgs) isOfAll() bool { return a.conversationArgs == conversationArgs{} }

func (m *messages) messageSearchTool() tool[messageSearchArgs, page] {
	return tool[messageSearchArgs, page]{
		name: searchMessagesName, title: "Search messages",
		description: "Find the latest messages in Apple Messages by their words, sender or date, or because they are unread. " +
			"It searches all conversations, unless to, group or chat names one." + readingGuidance,
		describe: m.describeSearch, run: m.searchMessages,
	}
}

// searchFilter leaves the Target empty.
func (m *messages) searchFilter(ctx context.Context, a messageSearchArgs) (reader.Filter, error) {
	since, sinceErr := parseTime("since", a.Since)
	until, untilErr := parseTime("until", a.Until)
	f := reader.Filter{Words: a.Words, Since: since, Until: until, Unread: a.Unread, Limit: a.Limit, Before: a.Before}
	if !until.IsZero() && !since.Before(until) {
		return f, refuse(codeInvalidInput, "Give a since that is before until. For one whole day, until is the next day.")
	}
	var fromErr error
	if a.From != "" {
		f.From, fromErr = m.addressOf(ctx, "from", a.From)
	}
	return f, cmp.Or(sinceErr, untilErr, fromErr, checkLimit(a.Limit))
}

func parseTime(argument, s string) (time.Time, error) {
	var t cli.DayOrTime
	if strings.TrimSpace(s) != "" && t.Set(s) != nil {
		return time.Time{}, refuse(codeInvalidInput, "Give "+argument+" as a date, such as 2026-01-15, or with a time, such as 2026-01-15T09:00:00Z.")
	}
	return time.Time(t), nil
}

// searchAll has a scope of its own, so that no grant for one conversation, or for
// the list of them, covers it.
var searchAll = approval.Action{
	Capability: "desktop.messaging.read", Operation: "search_messages", Resource: "messages:all",
	Title: "Search all your messages", Question: "Let the agent search all of your conversations?",
	Covers: "searching and reading all of your conversations",
}

func (m *messages) describeSearch(ctx context.Context, a messageSearchArgs) (approval.Action, error) {
	action := searchAll
	f, err := m.searchFilter(ctx, a)
	if err == nil && !a.isOfAll() {
		action, err = m.describeReading(ctx, a.conversationArgs)
		action.Question = "Let the agent search this conversation?"
	}
	words := a.Words
	if strings.TrimSpace(words) == "" {
		words = "none, so any message matches"
	}
	action.Preview = append(action.Preview, filled(
		approval.Field{Label: "Words", Value: words},
		approval.Field{Label: "From", Value: m.names(ctx).beside(f.From)},
		approval.Field{Label: "Since", Value: a.Since},
		approval.Field{Label: "Until", Value: a.Until})...)
	if a.Unread {
		action.Preview = append(action.Preview, approval.Field{Label: "Only", Value: "unread messages"})
	}
	return action, err
}

func (m *messages) searchMessages(ctx context.Context, c approval.Call, a messageSearchArgs) (page, error) {
	f, err := m.searchFilter(ctx, a)
	if err != nil {
		return page{}, err
	}
	if !a.isOfAll() {
		f.Target = a.target(c)
	}
	found, err := m.history.Search(ctx, f)
	return m.names(ctx).page(found), err
}
