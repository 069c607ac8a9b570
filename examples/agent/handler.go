package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm/approval"
)

// maxArguments is the gate's limit, which the handler applies before it copies anything.
const maxArguments = 2 << 20

// A handler takes a tool's calls through its gate.
type handler[Args any, Out reply] struct {
	tool[Args, Out]
	server *server
	gate   *approval.Gate[Out]
}

func (h handler[Args, Out]) handle(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if len(req.Params.Arguments) > maxArguments {
		return h.fail(ctx, approval.Call{}, &approval.Error{Code: approval.ErrInputTooLargeToApprove, Reason: "the input is over 2 MiB"})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.server.life, cancel)() // after a signal, no further message is begun
	state := stateOf(req)
	defer reportProgress(ctx, req, state.began)()
	call := approval.Call{Chat: h.server.chat, Card: state.card}
	if string(req.Params.Arguments) != "null" {
		call.Input = req.Params.Arguments
	}
	for {
		var card *approval.Card
		var err error
		if call.Card != "" { // the client has brought back the answer
			err = h.server.answer(ctx, call.Card, decisionIn(req.Params.InputResponses[questionKey]))
		} else if card, err = h.gate.Ask(ctx, call); card != nil {
			h.server.log.Info("asked", "tool", h.name)
			if carriesQuestions(req) {
				return question(req, card, state.began), nil
			}
			decision, askErr := h.server.ask(ctx, req, card)
			call.Card, err = card.ID, cmp.Or(askErr, h.server.answer(ctx, card.ID, decision))
		}
		if errors.Is(err, errUndisclosed) && !canAsk(req) && !errors.Is(err, approval.ErrTooManyCards) {
			err = errNobodyToAsk // as it would be if the files were there
		}
		if err != nil {
			return h.fail(ctx, call, refusalFor(err))
		}
		switch out, err := h.gate.Do(withBegan(ctx, state.began), call); {
		case errors.Is(err, approval.ErrApprovalRequired) && call.Card == "":
			// A grant covered the call at Ask. It has since expired, or the send has become a repeat.
		case err != nil:
			return h.fail(ctx, call, err)
		default:
			return h.respond(out)
		}
	}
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
