package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/examples/internal/cli"
)

const width = 88 // of the text beside a label

// An output tells one scene, as a story for a person or as JSON.
type output struct {
	w      io.Writer
	asJSON bool
	scene  string
	err    error
}

func (o *output) title() {
	if !o.asJSON {
		fmt.Fprintf(o.w, "\n%s\n", o.scene)
	}
}

// line prints text beside a label, wrapped. It is no part of the JSON.
func (o *output) line(label, text string) {
	for !o.asJSON && text != "" {
		end := len(text)
		if end > width {
			end = strings.LastIndexByte(text[:width], ' ')
		}
		fmt.Fprintf(o.w, "  %-9s %s\n", label, text[:end])
		label, text = "", strings.TrimSpace(text[end:])
	}
}

func (o *output) json(fields map[string]any) {
	if o.asJSON {
		fields["scene"] = o.scene
		o.err = errors.Join(o.err, cli.JSON(o.w, fields))
	}
}

func (o *output) verdict(r confirm.Result, note string) {
	o.line("result", cli.Label(r)+note)
	o.line("", r.Summary())
}

func (o *output) result(r confirm.Result) {
	note := fmt.Sprintf(", after %d reads in %v", r.Checks, r.Waited)
	if r.Checks == 1 {
		note = ", after one read"
	}
	o.verdict(r, note)
	o.json(map[string]any{"result": r})
}

func (o *output) entry(e outbox.Entry) {
	note := ""
	if e.Replayed {
		note = ", from the first attempt: nothing was sent again"
	}
	o.verdict(e.Result, note)
	o.json(map[string]any{"result": e})
}

func (o *output) refusal(e *outbox.RepeatError) {
	o.line("refused", e.Error())
	o.json(map[string]any{"refused": e.Error(), "earlier": e.Earlier})
}

func quote(m confirm.Message) string {
	return strings.Join(append([]string{fmt.Sprintf("%q", m.Text)}, m.Files...), " and ") + " to " + m.To
}
