package reader

import (
	"cmp"
	"fmt"
	"strings"
)

// Summary says in words what the event's sender did, such as `wrote "See you"` or
// `reacted with like to "Running late"`. Unlike the event's value for slog, it has the
// text, in quotes and on one line. It is empty beside an error.
func (e Event) Summary() string {
	switch m := e.Message; {
	case e.Reaction != nil:
		return "reacted with " + e.Reaction.Kind + " to " + m.contents()
	case m.GUID == "":
		return ""
	case m.Unsent:
		return "unsent a message"
	case e.Changed:
		return "changed a message to " + m.contents()
	case m.Text == "":
		return "sent " + m.contents()
	default:
		return "wrote " + m.contents()
	}
}

func (m Message) contents() string {
	var parts []string
	if m.Text != "" {
		parts = append(parts, quote(m.Text))
	}
	for _, a := range m.Attachments {
		parts = append(parts, "the file "+quote(a.Name))
	}
	if m.Transcript != "" {
		parts = append(parts, "the spoken words "+quote(m.Transcript))
	}
	if m.App != "" {
		parts = append(parts, "an app's card")
	}
	return cmp.Or(strings.Join(parts, " and "), "a message")
}

func quote(s string) string { return fmt.Sprintf("%q", s) }
