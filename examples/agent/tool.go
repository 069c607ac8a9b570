package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

// An input is what a card is bound to. The model writes only the Arguments.
//
// The Facts are found anew when the answer comes. If they have changed the card
// no longer fits, so a call never runs on other facts than the person was shown.
type input[Args any] struct {
	Arguments Args  `json:"arguments"`
	Facts     facts `json:"facts"`
}

// A tool is an MCP tool that runs only through an approval gate.
type tool[Args any, Out reply] struct {
	name, title, description string

	// ungated is the reason why the tool never asks, if it does not.
	ungated string

	// find, if set, gives the facts for a card. The gate has not checked the
	// arguments yet, so it gives none for bad ones and leaves the refusal to it.
	find     func(context.Context, Args) (facts, error)
	describe func(input[Args]) (approval.Action, error)
	run      func(context.Context, approval.Call, input[Args]) (Out, error)

	// These are set only for a tool that changes something. failed replies to an
	// error in place of a plain refusal.
	outcome func(Out) confirm.Outcome
	failed  func(context.Context, Args, error) reply
}

// offer adds the tool to the server.
func (t tool[Args, Out]) offer(s *server) error {
	readOnly := t.outcome == nil
	gate, err := approval.Register(s.broker, approval.Tool[input[Args], Out]{
		Name: t.name, Ungated: t.ungated, ReadOnly: readOnly,
		Describe: t.describe, Run: t.run, Outcome: t.outcome,
	})
	in, inErr := inputSchema[Args]()
	out, outErr := outputSchema[Out]()
	if err := errors.Join(err, inErr, outErr); err != nil {
		return err
	}
	s.mcp.AddTool(&mcp.Tool{
		Name: t.name, Title: t.title, Description: t.description,
		InputSchema: in, OutputSchema: out,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly},
	}, handler[Args, Out]{t, s, gate}.handle)
	return nil
}

type handler[Args any, Out reply] struct {
	tool[Args, Out]
	server *server
	gate   *approval.Gate[Out]
}

// handle is called twice for a call that needs a card: once to ask, and once
// with the answer and the card's ID as the request's state.
func (h handler[Args, Out]) handle(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	raw := req.Params.Arguments
	if len(raw) == 0 || string(raw) == "null" {
		raw = json.RawMessage("{}")
	}
	var args Args
	_ = json.Unmarshal(raw, &args) // the gate decodes strictly, and says what is wrong

	call, err := h.bind(ctx, raw, args)
	call.Card = req.Params.RequestState
	switch {
	case err != nil:
		h.server.withdraw(ctx, call.Card)
	case call.Card != "":
		err = h.server.answer(ctx, call.Card, decisionIn(req))
	case canAsk(req):
		var card *approval.Card
		if card, err = h.gate.Ask(ctx, call); card != nil {
			h.server.log.Info("asked", "tool", h.name)
			return question(card), nil
		}
	}
	if err != nil {
		return h.fail(ctx, args, refusalFor(err))
	}
	out, err := h.gate.Do(ctx, call)
	if err != nil {
		return h.fail(ctx, args, err)
	}
	return h.respond(out)
}

// bind puts the model's arguments, as it wrote them, beside the server's facts.
func (h handler[Args, Out]) bind(ctx context.Context, raw json.RawMessage, args Args) (c approval.Call, err error) {
	in := input[json.RawMessage]{Arguments: raw}
	if h.find != nil {
		if in.Facts, err = h.find(ctx, args); err != nil {
			return c, err
		}
	}
	c.Chat = h.server.chat
	c.Input, err = json.Marshal(in)
	return c, err
}

func (h handler[Args, Out]) fail(ctx context.Context, args Args, err error) (*mcp.CallToolResult, error) {
	if h.failed != nil {
		return h.respond(h.failed(ctx, args, err))
	}
	return h.respond(refusalFor(err))
}

func (h handler[Args, Out]) respond(r reply) (*mcp.CallToolResult, error) {
	h.server.log.Info("answered", "tool", h.name, "result", r)
	return resultOf(r)
}
