package sendtool

import (
	"slices"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
)

// card returns the action that sends the draft alone. What the person must weigh
// comes first, where a long text cannot push it out of sight.
func (d draft) card() approval.Action {
	a := approval.SendMessage(d.message, false)
	var warnings []approval.Field
	if r := d.Repeat; r != nil {
		a = approval.RepeatMessage(d.message, r.Earlier.ID, r.Earlier.Result.Status)
		warnings, a.Preview = slices.Clone(a.Preview[:1]), a.Preview[1:]
		if !r.Whole {
			a.Question = "This may be a repeat: a recent message had a part of it, such as its link or a file. Send it all the same?"
		}
		if slices.ContainsFunc(r.Others, func(e outbox.Entry) bool { return e.Result.Status != confirm.NotDelivered }) {
			a.Question = "This is a repeat: the same or a similar message may have arrived already. Send it again?"
			warnings = append(warnings, approval.Field{Label: "Another one before it", Value: "has gone out, or may have"})
		}
	} else if d.InDoubt != nil {
		a.Covers = ""
		warnings = append(warnings, approval.Field{Label: "Why you are asked", Value: inDoubt})
	}
	who := slices.DeleteFunc([]approval.Field{
		{Label: "Name", Value: d.recipient.Name},
		{Label: "Members", Value: strings.Join(d.recipient.Members, ", ")},
	}, func(f approval.Field) bool { return f.Value == "" })
	if d.routedBy != "" {
		warnings = append(warnings, approval.Field{Label: "Service", Value: d.routedBy + ", chosen from earlier messages to this number"})
	}
	a.Preview = slices.Concat(warnings, who, a.Preview)
	return a
}

const inDoubt = "an earlier message to this recipient is unconfirmed and may have gone out: " +
	"look in Messages, in case this one says the same in other words"
