package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/sendproof/sendproof/reader"
)

func printChats(w io.Writer, chats []reader.Chat) {
	if len(chats) == 0 {
		fmt.Fprintln(w, "There are no chats.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "LAST ACTIVE\tGUID\tWITH")
	for _, c := range chats {
		fmt.Fprintf(table, "%s\t%s\t%s\n", date(c.LastActive), printable(c.GUID), with(c))
	}
	table.Flush()
}

func printPage(w io.Writer, p reader.Page) {
	fmt.Fprintf(w, "Chat with %s\n", with(p.Chat))
	if p.Older != "" {
		fmt.Fprintf(w, "For older messages, add -before %s\n", p.Older)
	}
	if len(p.Messages) == 0 {
		fmt.Fprintln(w, "There are no messages.")
	}
	for _, m := range p.Messages {
		fmt.Fprintf(w, "\n%s  %s\n", date(m.Date), printable(heading(m)))
		if m.Damaged {
			fmt.Fprintln(w, "  [the text cannot be read]")
		}
		for line := range strings.Lines(strings.TrimSpace(m.Text)) {
			fmt.Fprintf(w, "  %s\n", printable(strings.TrimRight(line, "\r\n")))
		}
		for _, a := range m.Attachments {
			kind := "file"
			if a.Failed {
				kind = "failed file"
			}
			fmt.Fprintf(w, "  [%s: %s, %d bytes]\n", kind, printable(a.Name), a.Bytes)
		}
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
	return printable(people)
}

func heading(m reader.Message) string {
	state := "not sent yet"
	switch {
	case !m.FromMe:
		return cmp.Or(m.Sender, "unknown sender")
	case m.ErrorCode != 0:
		state = fmt.Sprint("error ", m.ErrorCode)
	case m.Delivered:
		state = "delivered"
	case m.Sent:
		state = "sent"
	}
	return fmt.Sprintf("me (%s, %s)", m.Service, state)
}

// date prints a time as check's -at takes it.
func date(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format(time.RFC3339)
}

// printable escapes the characters with which somebody's message could take
// over the terminal.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
