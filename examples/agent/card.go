package main

import (
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/examples/agent/internal/dialog"
)

const grantFor = time.Hour // as cardText says

var choiceNames = map[approval.Decision]string{
	approval.Deny:      dialog.Deny,
	approval.AllowOnce: "Allow once",
	approval.AllowChat: "Allow for this run",
}

// cardText is a card as the person reads it, in the client's form or in a dialog.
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
	var note string
	if slices.Contains(card.Choices, approval.AllowChat) {
		note = choiceNames[approval.AllowChat] + " permits " + card.Action.Covers +
			", without asking again. That lasts for this run of the server, and for 1 hour at most."
	} else if len(card.Choices) == 1 {
		note = "This can only be denied: it has invisible characters that change the order in which text is read."
	}
	return strings.Join(nonEmpty(card.Action.Question, strings.Join(fields, "\n"), note), "\n\n")
}

func nonEmpty(all ...string) []string {
	return slices.DeleteFunc(all, func(s string) bool { return s == "" })
}

// filled returns the fields that have a value.
func filled(fields ...approval.Field) []approval.Field {
	return slices.DeleteFunc(fields, func(f approval.Field) bool { return f.Value == "" })
}
