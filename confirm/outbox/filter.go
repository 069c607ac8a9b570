package outbox

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/receipt"
)

// A Filter selects the entries that fit all its fields. A zero field selects all.
type Filter struct {
	// Chat is the host's chat. To is a person's address in any spelling, and
	// Group a group's GUID under any service.
	Chat, To, Group string

	Status []confirm.Status // any of these
	Since  time.Time        // begun at or after this
	Until  time.Time        // begun before this
}

// String keeps the recipient out of fmt.
func (f Filter) String() string { return f.LogValue().String() }

// LogValue gives slog the filter without its recipient.
func (f Filter) LogValue() slog.Value {
	return slog.GroupValue(
		slog.String("chat", f.Chat), slog.Bool("to", f.To != ""), slog.Bool("group", f.Group != ""),
		slog.Any("status", f.Status), slog.Time("since", f.Since), slog.Time("until", f.Until))
}

func (f Filter) selectsAll() bool {
	return f.Chat == "" && f.To == "" && f.Group == "" && len(f.Status) == 0 && f.Since.IsZero() && f.Until.IsZero()
}

var statuses = []confirm.Status{
	confirm.Delivered, confirm.Sent, confirm.NotDelivered, confirm.Unconfirmed, confirm.Cancelled, confirm.NotSent,
}

// A selection is a Filter that has been found valid.
type selection struct {
	Filter
	recipient recipient
	aliased   bool // only entries that hold an alias
}

func (f Filter) parse() (selection, error) {
	if len(f.Chat) > maxName || len(f.Group) > chatdb.MaxGUID {
		return selection{}, invalid("Filter.Chat or Filter.Group is too long: the limits are %d and %d bytes", maxName, chatdb.MaxGUID)
	}
	s := selection{Filter: f, recipient: recipientOf(f.To, f.Group)}
	_, parseErr := handle.Parse(f.To)
	switch {
	case f.To != "" && f.Group != "":
		return s, invalid("the filter has two kinds of recipient: set To or Group, not both")
	case f.To != "" && parseErr != nil:
		return s, invalid("Filter.To is no address: %w", parseErr)
	case f.Group != "" && s.recipient.group == "":
		return s, invalid(`Filter.Group is not a group chat's GUID: give one like "iMessage;+;chat123"`)
	case slices.ContainsFunc(f.Status, func(s confirm.Status) bool { return !slices.Contains(statuses, s) }):
		return s, invalid("Filter.Status has an unknown status: give some of %q", statuses)
	}
	return s, nil
}

// hasRecipientOf tells apart the recipients that share a key, which SQL cannot.
func (s selection) hasRecipientOf(e record) bool {
	return s.recipient == recipient{} || s.recipient.mayBe(e.recipient())
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", receipt.ErrInvalid, fmt.Errorf(format, args...))
}
