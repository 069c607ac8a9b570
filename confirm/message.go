package confirm

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/ticket"
)

const (
	maxText    = 1 << 20
	maxFiles   = ticket.MaxFiles
	maxPath    = 4096
	maxGroup   = chatdb.MaxGUID
	maxService = 64
)

// A Message is a text, files or both, for one person or one group.
type Message struct {
	To    string   // a phone number or email address, as typed
	Group string   // or a group chat's GUID, such as "iMessage;+;chat123"
	Text  string   // at most 1 MiB of UTF-8
	Files []string // at most 100 paths, no two ending in the same name

	// Service is a wish for the sender, such as "SMS", of at most 64 bytes. The
	// check ignores it, and reports the service that the history shows.
	Service string
}

// LogValue gives slog the shape of the message and none of its content.
func (m Message) LogValue() slog.Value {
	return slog.GroupValue(
		slog.Bool("group", m.Group != ""),
		slog.Bool("text", m.Text != ""),
		slog.Int("files", len(m.Files)))
}

// validate checks all that can be told without normalising the message.
func (m Message) validate() error {
	if err := m.validateRecipient(); err != nil {
		return err
	}
	switch {
	case len(m.Text) > maxText:
		return errors.New("the text is over 1 MiB: shorten it, or send it as a file")
	case !utf8.ValidString(m.Text):
		return errors.New("the text is not valid UTF-8: convert it first")
	case strings.Contains(m.Text, "\x00"):
		return errors.New("the text holds a NUL character: remove it")
	case len(m.Service) > maxService:
		return fmt.Errorf("the service's name is over %d bytes: give iMessage, SMS or RCS, or leave it empty", maxService)
	case len(m.Files) > maxFiles:
		return fmt.Errorf("there are %d files: send at most %d in one message", len(m.Files), maxFiles)
	}
	for i, path := range m.Files {
		if !isPlain(path, maxPath) || slices.Contains([]string{"", ".", ".."}, fileName(path)) {
			return fmt.Errorf("the path in Files[%d] names no file: give one of at most %d bytes of UTF-8", i, maxPath)
		}
	}
	return nil
}

func (m Message) validateRecipient() error {
	switch {
	case m.To == "" && m.Group == "":
		return errors.New("there is no recipient: set To or Group")
	case m.To != "" && m.Group != "":
		return errors.New("there are two kinds of recipient: set To or Group, not both")
	case len(m.Group) > maxGroup:
		return fmt.Errorf(`the group's GUID is over %d bytes: give one like "iMessage;+;chat123"`, maxGroup)
	case m.Group != "":
		// A group addressed with ";-;" is accepted by Messages and never arrives.
		if service, id, _ := strings.Cut(m.Group, ";+;"); service == "" || id == "" || !isPlain(m.Group, maxGroup) {
			return errors.New(`the group is not a group chat's GUID: give one like "iMessage;+;chat123"`)
		}
		return nil
	}
	if _, err := handle.Parse(m.To); err != nil {
		return fmt.Errorf("the recipient is no address: %w", err)
	}
	return nil
}

func isPlain(s string, limit int) bool {
	return len(s) <= limit && utf8.ValidString(s) && !strings.Contains(s, "\x00")
}
