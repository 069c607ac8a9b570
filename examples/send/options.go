package main

import (
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
)

const usage = `usage: send -to WHO [FLAGS] TEXT

Sends one message through Apple Messages, at most once, and tells what became of
it. Run it again with the same -id to ask again: that sends nothing, unless the
first run provably sent nothing. Put -- before a text that begins with -.

exit codes:
  0  delivered or sent
  1  not delivered, or this run sent nothing
  2  wrong usage
  3  unknown: the message may have gone out, so do not send it again

flags:
`

type options struct {
	request                  outbox.Request
	timeout, wait            time.Duration
	history, contacts, store string
	json                     bool
}

// parse prints what is wrong with the arguments, or the help that they ask for.
func parse(args []string, stderr io.Writer) (options, error) {
	o := options{request: outbox.Request{Chat: chat, Caller: "person"}}
	// Without a home folder there are no defaults.
	o.history, _ = reader.DefaultPath()
	o.contacts, _ = contacts.DefaultDir()
	if dir, err := os.UserConfigDir(); err == nil {
		o.store = filepath.Join(dir, "sendproof", "send.db")
	}

	m := &o.request.Message
	flags := flag.NewFlagSet("send", flag.ContinueOnError)
	flags.StringVar(&m.To, "to", "", "`who` gets it: a name in Contacts, a group's name, a phone number or an email address")
	flags.StringVar(&m.Group, "group", "", "or a group's `GUID`, as \"history chats\" shows it")
	flags.Var((*cli.Files)(&m.Files), "file", "a `file` to send, with or without text; repeat for several")
	flags.StringVar(&m.Service, "service", "", "reach the person on this `service`: iMessage, SMS or RCS (default: the one that last reached them)")
	flags.StringVar(&o.request.ID, "id", "", "this send's `name`, the same in each retry (default: a new one)")
	flags.StringVar(&o.request.Repeats, "repeat", "", "send although the recent send with this `id` had the same message")
	flags.DurationVar(&o.timeout, "timeout", time.Minute, "how long to wait for Messages to take the message")
	flags.DurationVar(&o.wait, "wait", 0, "then print the replies that come within this `duration`, such as 5m")
	flags.Var((*cli.Path)(&o.history), "db", "the Messages history, a chat.db `file`")
	flags.Var((*cli.Path)(&o.contacts), "contacts", "the `folder`, like ~/Library, below which Contacts keeps its files")
	flags.Var((*cli.Path)(&o.store), "store", "the `file` in which sends are remembered")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	m.Text = flags.Arg(0)

	var err error
	switch {
	case flags.NArg() > 1:
		err = errors.New("give the flags first, and then the text as one argument, in quotes")
	case (m.To == "") == (m.Group == ""):
		err = errors.New("give either -to or -group")
	case m.Text == "" && len(m.Files) == 0:
		err = errors.New("give a text or a -file")
	case o.timeout <= 0:
		err = errors.New("give a -timeout above 0, such as 30s")
	case o.wait < 0:
		err = errors.New("give a -wait above 0, such as 5m")
	case o.history == "" || o.store == "":
		err = errors.New("give -db and -store")
	}
	if err != nil {
		fmt.Fprintf(stderr, "send: %v. Try: send -h\n", err)
	}
	if o.request.ID == "" {
		o.request.ID = rand.Text()
	}
	return o, err
}
