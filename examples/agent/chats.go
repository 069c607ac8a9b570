package main

import (
	"context"
	"log/slog"
	"strings"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader"
)

const listChatsName = "list_message_chats"

type chatsArgs struct {
	Name    string   `json:"name,omitempty" jsonschema:"words of a group's name; people's names are not known here"`
	Members []string `json:"members,omitempty" jsonschema:"phone numbers or email addresses that must all be in the conversation"`
	Limit   int      `json:"limit,omitempty" jsonschema:"how many conversations: at most 200, and by default 50"`
}

type chatList struct {
	Chats []reader.Chat `json:"chats"`
}

func (l chatList) LogValue() slog.Value { return slog.GroupValue(slog.Int("chats", len(l.Chats))) }

func (m messages) chatsTool() tool[chatsArgs, chatList] {
	return tool[chatsArgs, chatList]{
		name: listChatsName, title: "List conversations",
		description: "List the conversations, the most recently active first, without their messages. " +
			"A person may be listed once for each service, and reading any of those gives all their messages. " +
			"With name or members it finds a group however old it is. " + readingGuidance,
		describe: describeList, run: m.list,
	}
}

func describeList(_ context.Context, a chatsArgs) (approval.Action, error) {
	for _, member := range a.Members {
		if _, err := handle.Parse(member); err != nil {
			return approval.Action{}, refuse(codeInvalidInput, "Each of members must be one phone number or email address, and not a name.")
		}
	}
	action := approval.ListConversations()
	action.Preview = filled(approval.Field{Label: "Group name", Value: strings.TrimSpace(a.Name)}, approval.Field{Label: "Members", Value: strings.Join(a.Members, ", ")})
	return action, checkLimit(a.Limit)
}

func (m messages) list(ctx context.Context, _ approval.Call, a chatsArgs) (chatList, error) {
	var chats []reader.Chat
	var err error
	if strings.TrimSpace(a.Name) == "" && len(a.Members) == 0 {
		chats, err = m.history.Chats(ctx, a.Limit)
	} else {
		chats, err = m.history.FindChats(ctx, reader.ChatFilter{Name: a.Name, With: a.Members, Junk: true, Limit: a.Limit})
	}
	return chatList{append([]reader.Chat{}, chats...)}, err
}
