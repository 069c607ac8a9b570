package sendtool

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/homepath"
)

// String keeps the recipient, the text and the paths out of fmt.
func (in Input) String() string { return in.LogValue().String() }

// LogValue gives slog the shape of the message and none of its content.
func (in Input) LogValue() slog.Value {
	return confirm.Message{Group: in.Group, Text: in.Text, Files: in.Files}.LogValue()
}

// LogValue gives slog the number of messages and none of their content.
func (in BatchInput) LogValue() slog.Value {
	return slog.GroupValue(slog.Int("messages", len(in.Messages)))
}

func isGroup(address string) bool { return strings.Contains(address, ";+;") }

// typed returns the recipient as the model wrote it.
func (in Input) typed() (string, error) {
	to, group := strings.TrimSpace(in.To), strings.TrimSpace(in.Group)
	switch {
	case to == "" && group == "":
		return "", errors.New("there is no recipient: give to")
	case to != "" && group != "":
		return "", errors.New("there are two recipients: give to or group, not both")
	case group != "" && !isGroup(group):
		return "", errors.New(`group is not a GUID like "iMessage;+;chat123": give a group's name as to`)
	}
	return cmp.Or(to, group), nil
}

// messageTo returns the input as a valid message to an address or a group's GUID.
func (in Input) messageTo(address string) (confirm.Message, error) {
	service := strings.TrimSpace(in.Service)
	m := confirm.Message{To: address, Text: in.Text, Service: chatdb.Service(service)}
	if isGroup(address) {
		m.To, m.Group = "", address
	}
	if m.Service == "" && service != "" {
		return m, errors.New("the service is unknown: choose iMessage, SMS or RCS, or leave it out")
	}
	for i, typed := range in.Files {
		path, err := homepath.Expand(typed)
		if err != nil {
			return m, fmt.Errorf("files[%d]: %w", i, err)
		}
		m.Files = append(m.Files, path)
	}
	_, err := confirm.NewTicket(m, 0, time.Now())
	return m, err
}
