package main

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

// describeLimit is how long a tool may look things up for its card.
const describeLimit = 20 * time.Second

// maxArguments is the gate's limit, which the handler applies before it copies anything.
const maxArguments = 2 << 20

// A tool is an MCP tool that runs only through an approval gate.
type tool[Args any, Out reply] struct {
	name, title, description string

	// ungated is the reason why the tool never asks, if it does not.
	ungated string

	// describe words the card, or refuses the call before there is one. It is
	// called again when the answer comes. If it then says something else, the
	// card is void, so a call never runs on other facts than the person saw.
	describe func(context.Context, Args) (approval.Action, error)
	run      func(context.Context, approval.Call, Args) (Out, error)

	// These are set only for a tool that changes something. failed replies to an
	// error in place of a plain refusal.
	outcome func(Out) confirm.Outcome
	failed  func(context.Context, Args, error) reply
}

// offer adds the tool to the server.
func (t tool[Args, Out]) offer(s *server) error {
	readOnly := t.outcome == nil
	gate, err := approval.Register(s.broker, approval.Tool[Args, Out]{
		Name: t.name, Ungated: t.ungated, ReadOnly: readOnly,
		Describe: t.action, Run: t.run, Outcome: t.outcome,
	})
	in, inErr := inputSchema[Args]()
	out, outErr := outputSchema[Out]()
	if err := errors.Join(err, inErr, outErr); err != nil {
		return err
	}
	s.mcp.AddTool(&mcp.Tool{
		Name: t.name, Title: t.title, Description: t.description,
		InputSchema: in, OutputSchema: out,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly, OpenWorldHint: new(!readOnly)},
	}, handler[Args, Out]{t, s, gate, in}.handle)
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

type handler[Args any, Out reply] struct {
	tool[Args, Out]
	server *server
	gate   *approval.Gate[Out]
	schema *jsonschema.Schema // of Args
}

// handle is called twice for a call that needs a card: once to ask, and once
// with the answer and the state that the question carried.
func (h handler[Args, Out]) handle(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if len(req.Params.Arguments) > maxArguments {
		return h.fail(ctx, approval.Call{}, &approval.Error{Code: approval.ErrInputTooLargeToApprove, Reason: "the input is over 2 MiB"})
	}
	state := stateOf(req)
	call := approval.Call{Chat: h.server.chat, Card: state.card, Input: withoutNulls(req.Params.Arguments, h.schema)}
	var err error
	switch {
	case call.Card != "":
		err = h.server.answer(ctx, call.Card, decisionIn(req))
	case canAsk(req):
		var card *approval.Card
		if card, err = h.gate.Ask(ctx, call); card != nil {
			h.server.log.Info("asked", "tool", h.name)
			return question(card, state.began), nil
		}
	}
	if err != nil {
		return h.fail(ctx, call, refusalFor(err))
	}
	out, err := h.gate.Do(withBegan(ctx, state.began), call)
	switch {
	case errors.Is(err, approval.ErrApprovalRequired) && call.Card == "" && canAsk(req):
		// A grant covered the call at Ask. It has since expired, or the send has become a repeat.
		return h.handle(ctx, req)
	case err != nil:
		return h.fail(ctx, call, err)
	}
	return h.respond(out)
}

func (h handler[Args, Out]) fail(ctx context.Context, call approval.Call, err error) (*mcp.CallToolResult, error) {
	if h.failed == nil {
		return h.respond(refusalFor(err))
	}
	var args Args
	_ = json.Unmarshal(call.Input, &args) // if they are bad, err says so already
	return h.respond(h.failed(ctx, args, err))
}

func (h handler[Args, Out]) respond(r reply) (*mcp.CallToolResult, error) {
	h.server.log.Info("answered", "tool", h.name, "result", r)
	return resultOf(r)
}
