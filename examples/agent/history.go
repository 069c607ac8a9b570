package main

import (
	"context"
	"log/slog"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/reader"
)

const readHistoryName = "read_message_history"

type pageArgs struct {
	Limit  int           `json:"limit,omitempty" jsonschema:"at most 200; default 50"`
	Before reader.Cursor `json:"before,omitempty" jsonschema:"the older value of a result, for the messages before it"`
}

type historyArgs struct {
	conversationArgs
	pageArgs
}

// A page is a reader.Page with names.
type page struct {
	Chat     *namedChat     `json:"chat,omitempty"`
	Messages []namedMessage `json:"messages"`
	Older    reader.Cursor  `json:"older,omitempty"`
}

func (p page) LogValue() slog.Value { return slog.GroupValue(slog.Int("messages", len(p.Messages))) }

func (n names) page(p reader.Page) page {
	named := page{Messages: each(p.Messages, n.message), Older: p.Older}
	if p.Chat.GUID != "" {
		named.Chat = new(n.chat(p.Chat))
	}
	return named
}

func (m *messages) historyTool() tool[historyArgs, page] {
	return tool[historyArgs, page]{
		name: readHistoryName, title: "Read a conversation",
		description: "Read the latest messages of one conversation in Apple Messages, oldest first. " +
			"Another app, such as WhatsApp or Slack, is read with " + snapshotName + ", where that is offered. " +
			"A message's reply_to is the guid of the message that began its thread." + readingGuidance,
		describe: m.describeRead, run: m.read,
	}
}

func (m *messages) describeRead(ctx context.Context, a historyArgs) (approval.Action, error) {
	if err := checkLimit(a.Limit); err != nil {
		return approval.Action{}, err
	}
	return m.describeReading(ctx, a.conversationArgs)
}

func (m *messages) read(ctx context.Context, c approval.Call, a historyArgs) (page, error) {
	found, err := m.history.Messages(ctx, a.target(c), a.Limit, a.Before)
	return m.names(ctx).page(found), err
}
