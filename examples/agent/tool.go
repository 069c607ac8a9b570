package main

import (
	"context"
	"errors"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

// describeLimit is how long a tool may look things up for its card.
const describeLimit = 20 * time.Second

// A tool is an MCP tool that runs only through an approval gate.
//
// A model pays for every tool's words at every turn. So a tool has no output schema,
// and its result explains itself.
type tool[Args any, Out reply] struct {
	name, title, description string

	// ungated is the reason why the tool never asks, if it does not.
	ungated string

	// describe words the card, or refuses the call before there is one.
	describe func(context.Context, Args) (approval.Action, error)
	run      func(context.Context, approval.Call, Args) (Out, error)

	// These are set only for a tool that sends. failed replies to an error in place of
	// a plain refusal.
	outcome func(Out) confirm.Outcome
	failed  func(context.Context, Args, error) reply
}

// offer adds the tool to the server.
func (t tool[Args, Out]) offer(s *server) error {
	sends := t.outcome != nil
	gate, err := approval.Register(s.broker, approval.Tool[Args, Out]{
		Name: t.name, Ungated: t.ungated, ReadOnly: !sends, AllowNull: true,
		Describe: t.action, DescribeOnce: sends, Run: t.run, Outcome: t.outcome,
	})
	schema, schemaErr := jsonschema.For[Args](nil)
	if err := errors.Join(err, schemaErr); err != nil {
		return err
	}
	withoutNullLists(schema)
	s.mcp.AddTool(&mcp.Tool{
		Name: t.name, Title: t.title, Description: t.description, InputSchema: schema,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !sends, OpenWorldHint: new(sends)},
	}, handler[Args, Out]{t, s, gate}.handle)
	return nil
}

// action is describe as the gate calls it.
func (t tool[Args, Out]) action(args Args) (approval.Action, error) {
	if t.describe == nil {
		return approval.Action{}, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), describeLimit)
	defer cancel()
	action, err := t.describe(ctx, args)
	if err != nil {
		return action, refusalFor(err)
	}
	return action, nil
}

// withoutNullLists gives each list one type, since some models' APIs refuse two.
func withoutNullLists(s *jsonschema.Schema) {
	if s.Items != nil {
		s.Type, s.Types = "array", nil
		withoutNullLists(s.Items)
	}
	for _, property := range s.Properties {
		withoutNullLists(property)
	}
}
