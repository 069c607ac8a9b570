package main

import (
	"context"
	"log/slog"
	"strings"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/reader"
)

const listChatsName = "list_message_chats"

type chatsArgs struct {
	Name       string   `json:"name,omitempty" jsonschema:"words of a group's name"`
	Members    []string `json:"members,omitempty" jsonschema:"names, phone numbers or email addresses of people who must all be in it"`
	Unanswered bool     `json:"unanswered,omitempty" jsonschema:"only those whose newest message the person has not answered or reacted to"`
	Limit      int      `json:"limit,omitempty" jsonschema:"at most 200; default 50"`
}

type chatList struct {
	Chats []namedChat `json:"chats"`
}

func (l chatList) LogValue() slog.Value { return slog.GroupValue(slog.Int("chats", len(l.Chats))) }

func (m *messages) chatsTool() tool[chatsArgs, chatList] {
	return tool[chatsArgs, chatList]{
		name: listChatsName, title: "List conversations",
		description: "List the conversations in Apple Messages, the most recently active first, without their messages. " +
			"A person may be listed once for each service, and reading any of those gives all their messages. " +
			"With name or members it finds a group however old it is." + readingGuidance,
		describe: m.describeList, run: m.list,
	}
}

func (m *messages) chatFilter(ctx context.Context, a chatsArgs) (reader.ChatFilter, error) {
	f := reader.ChatFilter{Name: strings.TrimSpace(a.Name), Unanswered: a.Unanswered, Junk: !a.Unanswered, Limit: a.Limit}
	for _, member := range a.Members {
		address, err := m.addressOf(ctx, "members", member)
		if err != nil {
			return f, err
		}
		f.With = append(f.With, address)
	}
	return f, checkLimit(a.Limit)
}

func (m *messages) describeList(ctx context.Context, a chatsArgs) (approval.Action, error) {
	f, err := m.chatFilter(ctx, a)
	action := approval.ListConversations()
	action.Preview = filled(
		approval.Field{Label: "Group name", Value: f.Name},
		approval.Field{Label: "Members", Value: strings.Join(each(f.With, m.names(ctx).beside), ", ")})
	if a.Unanswered {
		action.Preview = append(action.Preview, approval.Field{Label: "Only", Value: "those that you have not answered"})
	}
	return action, err
}

func (m *messages) list(ctx context.Context, _ approval.Call, a chatsArgs) (chatList, error) {
	var chats []reader.Chat
	f, err := m.chatFilter(ctx, a)
	switch {
	case err != nil:
	case f.Name == "" && len(f.With) == 0 && !f.Unanswered:
		chats, err = m.history.Chats(ctx, f.Limit)
	default:
		chats, err = m.history.FindChats(ctx, f)
	}
	return chatList{each(chats, m.names(ctx).chat)}, err
}
