package main

import (
	"fmt"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm/approval"
)

const (
	questionKey = "approval"
	decisionKey = "decision"

	// These versions of MCP brought titled choices, and questions that end a request.
	titlesSince, roundTripsSince = "2025-11-25", "2026-07-28"
)

// showsForms reports whether the client can ask the person. One that names neither kind
// of elicitation is older than the distinction, and can.
func showsForms(req *mcp.CallToolRequest) bool {
	c := req.ClientCapabilities()
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// carriesQuestions reports a client that takes a question as a request's result, and
// brings the answer in a second request.
func carriesQuestions(req *mcp.CallToolRequest) bool {
	return showsForms(req) && req.ProtocolVersion() >= roundTripsSince
}

func question(req *mcp.CallToolRequest, card *approval.Card, began time.Time) *mcp.CallToolResult {
	return &mcp.CallToolResult{
		RequestState:  requestState{card.ID, began}.String(),
		InputRequests: mcp.InputRequestMap{questionKey: formOf(req, card)},
	}
}

func formOf(req *mcp.CallToolRequest, card *approval.Card) *mcp.ElicitParams {
	choice := &jsonschema.Schema{Type: "string", Title: "Your answer", Default: fmt.Appendf(nil, "%q", approval.Deny)}
	var names []any
	for _, d := range card.Choices {
		if req.ProtocolVersion() >= titlesSince {
			choice.OneOf = append(choice.OneOf, &jsonschema.Schema{Const: new(any(string(d))), Title: choiceNames[d]})
		} else {
			choice.Enum, names = append(choice.Enum, string(d)), append(names, choiceNames[d])
			choice.Extra = map[string]any{"enumNames": names}
		}
	}
	return &mcp.ElicitParams{
		Mode: "form", Message: cardText(card),
		RequestedSchema: &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{decisionKey: choice}},
	}
}

// decisionIn returns the person's answer. Whatever is not plainly a choice allows nothing.
func decisionIn(response mcp.InputResponse) approval.Decision {
	answer, _ := response.(*mcp.ElicitResult)
	switch {
	case answer == nil || answer.Action == "cancel":
		return approval.Cancelled
	case answer.Action != "accept":
		return approval.Deny
	}
	choice, _ := answer.Content[decisionKey].(string)
	return approval.Decision(choice)
}
