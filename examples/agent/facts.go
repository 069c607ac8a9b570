package main

import (
	"slices"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/reader"
)

// facts are what the server adds to a card, so that the person can judge it.
type facts struct {
	// The recent entry that a send would repeat, and what became of it.
	Repeats string         `json:"repeats,omitempty"`
	Earlier confirm.Status `json:"earlier,omitempty"`

	// A group's GUID means nothing to a person.
	GroupName string `json:"group_name,omitempty"`
	Members   string `json:"members,omitempty"`
}

func groupFacts(c reader.Chat) facts {
	return facts{GroupName: c.Name, Members: strings.Join(slices.Sorted(slices.Values(c.Participants)), ", ")}
}

var earlierInWords = map[confirm.Status]string{
	confirm.Delivered:    "was delivered",
	confirm.Sent:         "was sent, and is not marked delivered",
	confirm.NotDelivered: "was not delivered, or only in part",
	confirm.Unconfirmed:  "may or may not have gone out: look in Messages before you answer",
}

// addTo puts the facts first, where a long text cannot push them out of sight.
func (f facts) addTo(a approval.Action) approval.Action {
	known := slices.DeleteFunc([]approval.Field{
		{Label: "The earlier message", Value: earlierInWords[f.Earlier]},
		{Label: "Group name", Value: f.GroupName},
		{Label: "Members", Value: f.Members},
	}, func(f approval.Field) bool { return f.Value == "" })
	a.Preview = append(known, a.Preview...)
	return a
}
