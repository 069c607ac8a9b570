package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
)

// printMessage prints a message under a heading. If it is a reply to one of
// others, it quotes that one.
func printMessage(w io.Writer, heading string, m reader.Message, others []reader.Message) {
	fmt.Fprintf(w, "\n%s  %s\n", date(m.Date), cli.Printable(heading))
	note := func(is bool, text string) {
		if is {
			fmt.Fprintf(w, "  [%s]\n", cli.Printable(text))
		}
	}
	var thread reader.Message
	if i := slices.IndexFunc(others, func(other reader.Message) bool { return other.GUID == m.ReplyTo }); i >= 0 {
		thread = others[i]
	}
	note(m.ReplyTo != "", "reply to: "+excerpt(thread))
	note(m.Subject != "", "subject: "+m.Subject)
	note(m.App != "", "card: "+m.App)
	note(m.Unsent, "unsent")
	note(m.Damaged, "the text cannot be read")
	for line := range strings.Lines(strings.TrimSpace(m.Text)) {
		fmt.Fprintf(w, "  %s\n", cli.Printable(strings.TrimRight(line, "\r\n")))
	}
	note(m.Transcript != "", "transcript: "+m.Transcript)
	for _, a := range m.Attachments {
		note(true, file(a))
	}
	for _, r := range m.Reactions {
		note(true, "reaction: "+r.Kind+" from "+cmp.Or(r.Sender, "me"))
	}
}

func heading(m reader.Message) string {
	who, notes := cmp.Or(m.Sender, "unknown sender"), []string{}
	if m.FromMe {
		who, notes = "me", []string{m.Service, state(m)}
	}
	if m.Edited {
		notes = append(notes, "edited")
	}
	if m.Unread {
		notes = append(notes, "unread")
	}
	if len(notes) == 0 {
		return who
	}
	return who + " (" + strings.Join(notes, ", ") + ")"
}

func state(m reader.Message) string {
	switch {
	case m.ErrorCode != 0:
		return fmt.Sprint("error ", m.ErrorCode)
	case m.Scheduled:
		return "scheduled"
	case !m.ReadAt.IsZero():
		return "read " + date(m.ReadAt)
	case !m.DeliveredAt.IsZero():
		return "delivered " + date(m.DeliveredAt)
	case m.Delivered:
		return "delivered"
	case m.Sent:
		return "sent"
	}
	return "not sent yet"
}

func inChat(m reader.Message) string { return " in " + cmp.Or(m.Chat, "no chat") }

func file(a reader.Attachment) string {
	s := fmt.Sprintf("file: %s, %d bytes", a.Name, a.Bytes)
	if a.Failed {
		s = "failed " + s
	}
	if a.Path != "" {
		s += ", at " + a.Path
	}
	return s
}

// excerpt names a message by the start of its text.
func excerpt(m reader.Message) string {
	const longest = 40
	text := []rune(strings.Join(strings.Fields(m.Text), " "))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return cmp.Or(string(text), "an earlier message")
}
