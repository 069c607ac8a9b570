package main

import (
	"context"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/reader"
)

const readHistoryName = "read_message_history"

type pageArgs struct {
	Limit  int           `json:"limit,omitempty" jsonschema:"how many messages: at most 200, and by default 50"`
	Before reader.Cursor `json:"before,omitempty" jsonschema:"the older value of a result, for the messages before it"`
}

type historyArgs struct {
	conversationArgs
	pageArgs
}

func (m messages) historyTool() tool[historyArgs, reader.Page] {
	return tool[historyArgs, reader.Page]{
		name: readHistoryName, title: "Read a conversation",
		description: "Read the latest messages of one conversation, oldest first. A message lists the reactions to it, " +
			"and its reply_to is the guid of the message that began its thread. " + readingGuidance,
		describe: m.describeRead, run: m.read,
	}
}

func (m messages) describeRead(ctx context.Context, a historyArgs) (approval.Action, error) {
	if err := checkLimit(a.Limit); err != nil {
		return approval.Action{}, err
	}
	return m.describeReading(ctx, a.target())
}

func (m messages) read(ctx context.Context, _ approval.Call, a historyArgs) (reader.Page, error) {
	return m.history.Messages(ctx, a.target(), a.Limit, a.Before)
}
