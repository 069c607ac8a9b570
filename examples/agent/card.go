package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm/approval"
)

const (
	questionKey = "approval"
	decisionKey = "decision"
)

var choiceNames = map[approval.Decision]string{
	approval.Deny:      "Deny",
	approval.AllowOnce: "Allow once",
	approval.AllowChat: "Allow for this chat",
}

// canAsk reports whether the client can show the person a form. One that names
// neither kind of elicitation is older than the distinction, and can.
func canAsk(req *mcp.CallToolRequest) bool {
	c := req.ClientCapabilities()
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// question puts a card to the person. Unlike a direct call of Elicit, an input
// request works in every version of the protocol that has elicitation.
func question(card *approval.Card, began time.Time) *mcp.CallToolResult {
	var choices, names []any
	for _, d := range card.Choices {
		choices, names = append(choices, string(d)), append(names, choiceNames[d])
	}
	form := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{
		decisionKey: {
			Type: "string", Title: "Your answer", Default: fmt.Appendf(nil, "%q", approval.Deny),
			Enum: choices, Extra: map[string]any{"enumNames": names},
		},
	}}
	return &mcp.CallToolResult{
		RequestState:  requestState{card.ID, began}.String(),
		InputRequests: mcp.InputRequestMap{questionKey: &mcp.ElicitParams{Mode: "form", Message: cardText(card), RequestedSchema: form}},
	}
}

func cardText(card *approval.Card) string {
	var fields []string
	for _, f := range card.Action.Preview {
		if f.Multiline {
			// The bar keeps a line of the text from passing for a line of the card.
			fields = append(fields, f.Label+":\n│ "+strings.ReplaceAll(f.Value, "\n", "\n│ "))
		} else {
			fields = append(fields, f.Label+": "+f.Value)
		}
	}
	note := card.Note
	if len(card.Choices) == 1 {
		note = "This can only be denied: it has invisible characters that change the order in which text is read."
	}
	return strings.Join(nonEmpty(card.Action.Question, strings.Join(fields, "\n"), note), "\n\n")
}

func nonEmpty(all ...string) []string {
	return slices.DeleteFunc(all, func(s string) bool { return s == "" })
}

// decisionIn returns the person's answer. Whatever is not plainly a choice
// allows nothing.
func decisionIn(req *mcp.CallToolRequest) approval.Decision {
	answer, _ := req.Params.InputResponses[questionKey].(*mcp.ElicitResult)
	switch {
	case answer == nil || answer.Action == "cancel":
		return approval.Cancelled
	case answer.Action != "accept":
		return approval.Deny
	}
	choice, _ := answer.Content[decisionKey].(string)
	return approval.Decision(choice)
}

// answer ends a card, and leaves none pending: a request gets one try.
func (s *server) answer(ctx context.Context, card string, d approval.Decision) error {
	err := s.broker.Answer(ctx, card, d)
	if err != nil && !errors.Is(err, approval.ErrNotPending) {
		_ = s.broker.Answer(ctx, card, approval.Cancelled) // a card that stays expires by itself
	}
	return err
}

// filled returns the fields that have a value.
func filled(fields ...approval.Field) []approval.Field {
	return slices.DeleteFunc(fields, func(f approval.Field) bool { return f.Value == "" })
}
