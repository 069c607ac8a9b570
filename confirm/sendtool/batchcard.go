package sendtool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sendproof/sendproof/confirm/approval"
)

// batchCard returns the action that sends the drafts. Each gets two fields, its
// recipient and its content, so that 50 fit on a card whatever files they have.
func batchCard(drafts []draft) (approval.Action, error) {
	a := approval.Action{Operation: "send_messages", Title: "Send several messages"}
	var steps []step
	repeats := 0
	for i, d := range drafts {
		alone := approval.SendMessage(d.message, false)
		s := step{Address: d.address()}
		if d.Repeat != nil {
			if !d.Repeat.Whole {
				return approval.Action{}, fmt.Errorf("messages[%d] shares a link, words or a file with a recent message "+
					"to the same recipient: leave it out, and send it alone, so that the person can decide", i)
			}
			s.Repeats = &entryKey{d.Repeat.Earlier.Chat, d.Repeat.Earlier.ID}
			repeats++
		}
		steps = append(steps, s)
		a.Capability = alone.Capability
		a.Files = append(a.Files, alone.Files...)
		a.Preview = append(a.Preview, d.heading(i+1), d.content(i+1, alone))
	}
	resource, _ := json.Marshal(steps) // these types cannot fail
	a.Resource, a.Question = string(resource), batchQuestion(len(drafts), repeats)
	return a, nil
}

func batchQuestion(messages, repeats int) string {
	switch {
	case repeats == messages:
		return "Every message here is a repeat, so nothing will be sent. Report what became of the earlier ones?"
	case repeats > 0:
		return fmt.Sprintf("Send %d of these %d messages? Those marked as a repeat are left out.", messages-repeats, messages)
	case messages == 1:
		return "Send this message?"
	}
	return fmt.Sprintf("Send these %d messages?", messages)
}

// heading has its warnings in the label, which no name can imitate.
func (d draft) heading(number int) approval.Field {
	f := approval.Field{Label: fmt.Sprintf("%d. To", number), Value: d.address()}
	switch {
	case d.Repeat != nil:
		f.Label += " (a repeat, which will not be sent)"
	case d.InDoubt != nil:
		f.Label += " (an earlier message to them is unconfirmed)"
	}
	if d.recipient.Name != "" {
		f.Value = d.recipient.Name + ", " + f.Value
	}
	if len(d.recipient.Members) > 0 {
		f.Value += ", with " + strings.Join(d.recipient.Members, ", ")
	}
	if service := cmp.Or(d.message.Service, d.routedBy); service != "" {
		f.Value += ", by " + service
	}
	return f
}

// content has the files and then the text, as the draft's own card shows them.
func (d draft) content(number int, alone approval.Action) approval.Field {
	var lines []string
	for _, f := range alone.Preview {
		if f.Commit {
			lines = append(lines, f.Value)
		}
	}
	var kinds []string
	if n := len(d.message.Files); n == 1 {
		kinds = append(kinds, "File")
	} else if n > 1 {
		kinds = append(kinds, fmt.Sprint(n, " files"))
	}
	if d.message.Text != "" {
		kinds = append(kinds, "Text")
	}
	return approval.Field{
		Label: fmt.Sprintf("%d. %s", number, strings.Join(kinds, ", then ")), Value: strings.Join(lines, "\n"),
		Multiline: true, Commit: true,
	}
}
