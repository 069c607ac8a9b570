package main

import (
	"context"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/examples/agent/internal/dialog"
)

var (
	errNobodyToAsk = refuse(code(approval.ErrApprovalRequired),
		"Not approved: the person could not be asked. Tell them that this needs a Mac, or an MCP host that supports elicitation.")
	errTooLongForDialog = refuse(code(approval.ErrInputTooLargeToApprove),
		"This is too long for the dialog in which the person is asked. Shorten it, or put fewer messages in one call.")
)

func canAsk(req *mcp.CallToolRequest) bool { return showsForms(req) || dialog.Available() }

// ask shows a card and waits for the answer: in the client's form if it has one, and
// otherwise in a system dialog. Beside an error the answer is Cancelled.
func (s *server) ask(ctx context.Context, req *mcp.CallToolRequest, card *approval.Card) (approval.Decision, error) {
	ctx, cancel := context.WithDeadline(ctx, card.Expires)
	defer cancel()
	if !showsForms(req) {
		return askInDialog(ctx, card)
	}
	answer, err := req.Session.Elicit(ctx, formOf(req, card))
	if err != nil { // whose words can quote the card
		return approval.Cancelled, refuse(codeDenied, "Not approved: the MCP host failed to ask the person, or no answer came in time."+askFirst)
	}
	return decisionIn(answer), nil
}

func askInDialog(ctx context.Context, card *approval.Card) (approval.Decision, error) {
	var buttons []string
	for _, d := range card.Choices {
		buttons = append(buttons, choiceNames[d])
	}
	pressed, err := dialog.Ask(ctx, cardText(card), buttons[1:]) // it has Deny already
	switch {
	case err == nil:
		return card.Choices[slices.Index(buttons, pressed)], nil
	case errors.Is(err, dialog.ErrUnavailable):
		err = errNobodyToAsk
	case errors.Is(err, dialog.ErrTooLong):
		err = errTooLongForDialog
	default:
		err = refuse(codeDenied, "Not approved: "+err.Error()+"."+askFirst)
	}
	return approval.Cancelled, err
}

// answer ends a card, and leaves none pending: a request gets one try.
func (s *server) answer(ctx context.Context, card string, d approval.Decision) error {
	err := s.broker.Answer(ctx, card, d)
	if err != nil && !errors.Is(err, approval.ErrNotPending) {
		_ = s.broker.Answer(ctx, card, approval.Cancelled) // a card that stays expires by itself
	}
	return err
}
