package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
)

func printChats(w io.Writer, chats []reader.Chat) {
	if len(chats) == 0 {
		fmt.Fprintln(w, "Found no chats.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "LAST ACTIVE\tGUID\tWITH")
	for _, c := range chats {
		fmt.Fprintf(table, "%s\t%s\t%s\n", date(c.LastActive), cli.Printable(c.GUID), with(c)+notes(c))
	}
	table.Flush()
}

func printPage(w io.Writer, p reader.Page) {
	oneChat := p.Chat.GUID != ""
	if oneChat {
		fmt.Fprintf(w, "Chat with %s\n", with(p.Chat))
	}
	if p.Older != "" {
		fmt.Fprintf(w, "For older messages, add -before %s\n", p.Older)
	}
	if len(p.Messages) == 0 {
		fmt.Fprintln(w, "Found no messages.")
	}
	for _, m := range p.Messages {
		heading := heading(m)
		if !oneChat {
			heading += inChat(m)
		}
		printMessage(w, heading, m, p.Messages)
	}
}

func printReport(w io.Writer, r reader.Report) {
	fmt.Fprintf(w, "history:  %s\nfound:    %t\nreadable: %t\n", r.Path, r.Found, r.Readable)
	if r.Readable {
		fmt.Fprintf(w, "schema:   macOS %s or later\n", r.Generation)
	}
}

func with(c reader.Chat) string {
	people := strings.Join(c.Participants, ", ")
	if c.Group {
		people = cmp.Or(c.Name, "a group") + " (" + people + ")"
	}
	return cli.Printable(people)
}

func notes(c reader.Chat) (s string) {
	if c.Unread > 0 {
		s += fmt.Sprintf(" [%d unread]", c.Unread)
	}
	if c.Unanswered {
		s += " [unanswered]"
	}
	if c.Junk {
		s += " [junk]"
	}
	return s
}

// date prints a time as check's -at takes it.
func date(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format(time.RFC3339)
}
