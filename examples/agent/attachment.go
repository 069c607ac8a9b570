package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/examples/agent/internal/picture"
	"github.com/sendproof/sendproof/reader"
)

const attachmentName = "read_attachment"

// No argument is a path, so only a file that the history names can be opened.
type attachmentArgs struct {
	Message string `json:"message" jsonschema:"the guid of the message that has it"`
	Index   int    `json:"index,omitempty" jsonschema:"which of its attachments, from 0"`
}

type attachment struct {
	Name  string `json:"name"`
	Type  string `json:"type"` // of data, which may have been converted
	Bytes int    `json:"bytes"`
	data  []byte
}

func (a attachment) LogValue() slog.Value {
	return slog.GroupValue(slog.String("type", a.Type), slog.Int("bytes", a.Bytes))
}

func (m *messages) attachmentTool() tool[attachmentArgs, attachment] {
	return tool[attachmentArgs, attachment]{
		name: attachmentName, title: "Look at a picture",
		description: fmt.Sprintf("Look at a picture that a message in Apple Messages carries. It comes as an image of at most %d KB. "+
			"Other kinds of file are refused.", picture.MaxBytes/1000) + readingGuidance,
		describe: m.describeAttachment, run: m.readAttachment,
	}
}

func (m *messages) findAttachment(ctx context.Context, a attachmentArgs) (_ reader.Attachment, chat string, _ error) {
	msg, err := m.history.Message(ctx, a.Message)
	if err != nil {
		return reader.Attachment{}, "", err
	}
	if a.Index < 0 || a.Index >= len(msg.Attachments) {
		return reader.Attachment{}, "", refuse(codeInvalidInput, "The message has no attachment at that index. The first is 0.")
	}
	return msg.Attachments[a.Index], msg.Chat, nil
}

func (m *messages) describeAttachment(ctx context.Context, a attachmentArgs) (approval.Action, error) {
	file, chat, err := m.findAttachment(ctx, a)
	action := m.reading(ctx, confirm.Recipient{}) // no grant covers a message that is in no chat
	if chat != "" {
		action, err = m.describeReading(ctx, conversationArgs{Chat: chat})
	}
	action.Question = "Let the agent see a picture in this conversation?"
	action.Preview = append(action.Preview, filled(approval.Field{Label: "File", Value: file.Name})...)
	return action, err
}

func (m *messages) readAttachment(ctx context.Context, _ approval.Call, a attachmentArgs) (attachment, error) {
	file, _, err := m.findAttachment(ctx, a)
	if err != nil {
		return attachment{}, err
	}
	f, err := m.history.OpenAttachment(file)
	if err != nil {
		return attachment{}, err
	}
	defer f.Close()
	p, err := picture.Read(ctx, f)
	if err != nil {
		return attachment{}, refuse(codeNoPicture, "It cannot be shown: "+err.Error()+". The person can open it in Messages.")
	}
	return attachment{file.Name, p.Type, len(p.Data), p.Data}, nil
}
