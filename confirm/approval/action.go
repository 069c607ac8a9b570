package approval

import (
	"cmp"
	"log/slog"
	"slices"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/displaytext"
)

// A card has room for a message with the 100 files that it may have.
const (
	maxFields     = 128
	maxFieldBytes = 4 << 10
	maxCardBytes  = 64 << 10
)

// An Action is what a call would do, as a tool's Describe tells it.
type Action struct {
	// Capability, Operation and Resource are together what [AllowChat] grants.
	// They are not meant for the person. They are compared exactly, except that
	// a grant to send to or read from an email address, or a number with + and
	// its country code, covers its other spellings. A national number could be someone
	// else's, so it needs a grant of its own, as typed. So does one with an extension.
	Capability, Operation, Resource string

	Title, Question string

	// Covers says in words what a grant would permit, such as "reading this
	// conversation". Without it, or without a Resource, every call asks.
	Covers string

	Preview []Field // at most 128

	// Files are the paths of the files that the call sends. [SendMessage] sets
	// them, and shows each in Preview. No grant covers a call that has any. If one
	// is replaced after the card is made, or has a new size or time of change, the call is
	// [ErrNotPending]. A tool that words its own card gets that check by setting them.
	Files []string `json:"-"`

	// Repeats is the ID of the earlier send that this one repeats, and Shown is
	// that send's status as the card tells it. [RepeatMessage] sets both, and Run
	// passes them on to the outbox. No grant covers a repeat.
	Repeats string         `json:",omitempty"`
	Shown   confirm.Status `json:",omitempty"`
}

// A Field is one line or block of a card's preview.
type Field struct {
	Label, Value string
	Multiline    bool // newlines and tabs in Value are shown as such

	// Commit marks a Value that will be sent or run as it is. If bidi controls
	// could make it read differently elsewhere, the call can only be denied.
	Commit bool
}

// LogValue gives slog the size of the value, and none of its words.
func (f Field) LogValue() slog.Value { return slog.GroupValue(slog.Int("bytes", len(f.Value))) }

// LogValue gives slog the kind of action, and none of its words.
func (a Action) LogValue() slog.Value {
	return slog.GroupValue(slog.String("capability", a.Capability), slog.String("operation", a.Operation), slog.Bool("repeat", a.Repeats != ""))
}

func (a Action) clone() Action {
	a.Preview, a.Files = slices.Clone(a.Preview), slices.Clone(a.Files)
	return a
}

func (a Action) equal(b Action) bool {
	words := func(a Action) [8]string {
		return [...]string{a.Capability, a.Operation, a.Resource, a.Title, a.Question, a.Covers, a.Repeats, string(a.Shown)}
	}
	return words(a) == words(b) && slices.Equal(a.Preview, b.Preview) && slices.Equal(a.Files, b.Files)
}

func (a Action) choices() []Decision {
	switch {
	case slices.ContainsFunc(a.Preview, func(f Field) bool { return f.Commit && displaytext.Reorders(f.Value) }):
		return []Decision{Deny}
	case !a.offersGrant():
		return []Decision{Deny, AllowOnce}
	}
	return []Decision{Deny, AllowOnce, AllowChat}
}

func (a Action) offersGrant() bool {
	return a.Resource != "" && a.Covers != "" && a.Repeats == "" && len(a.Files) == 0
}

// grantable reports whether a grant can stand in for the card. The screen may
// show anything, so consent to one capture says nothing about the next.
func (a Action) grantable() bool {
	return a.Capability != capScreenshot && a.offersGrant() && slices.Contains(a.choices(), AllowChat)
}

// CheckSize returns [ErrInputTooLargeToApprove] if a card could show the action
// only in part. The Gate checks that too, so few tools need to.
func (a Action) CheckSize() error {
	if n := max(len(a.Preview), len(a.Files)); n > maxFields {
		return refusal(ErrInputTooLargeToApprove, "there are %d fields, and a card shows at most %d", n, maxFields)
	}
	texts := []string{a.Title, a.Question, a.Covers}
	if a.Capability == capObserve {
		texts = append(texts, a.Resource)
	}
	for _, f := range a.Preview {
		texts = append(texts, f.Label, f.Value)
	}
	return cmp.Or(checkTexts(texts), checkTexts(a.Files))
}

func checkTexts(texts []string) error {
	total := 0
	for _, text := range texts {
		if total += len(text); len(text) > maxFieldBytes {
			return refusal(ErrInputTooLargeToApprove, "a field has %d bytes, and a card shows at most %d", len(text), maxFieldBytes)
		}
	}
	if total > maxCardBytes {
		return refusal(ErrInputTooLargeToApprove, "the fields have %d bytes together, and a card shows at most %d", total, maxCardBytes)
	}
	return nil
}
