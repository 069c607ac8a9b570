package approval

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/internal/displaytext"
)

const maxField = 4096

// An Action is what a call would do, as a tool's Describe tells it.
type Action struct {
	// Capability, Operation and Resource are together what [AllowChat] grants.
	// They are compared exactly, and are not meant for the person.
	Capability, Operation, Resource string

	Title, Question string

	// Covers says in words what a grant would permit, such as "reading this
	// conversation". Without it, or without a Resource, every call asks.
	Covers string

	Preview []Field
}

// A Field is one line or block of a card's preview.
type Field struct {
	Label, Value string
	Multiline    bool // newlines and tabs in Value are shown as such

	// Commit marks a Value that will be sent or run as it is. If bidi controls
	// could make it read differently elsewhere, the call can only be denied.
	Commit bool
}

// A Decision is how a card ends.
type Decision string

const (
	// Deny refuses the call. An empty answer means the same.
	Deny Decision = "deny"
	// AllowOnce lets this call run.
	AllowOnce Decision = "allow_once"
	// AllowChat lets this call run, and grants the same action in this chat.
	AllowChat Decision = "allow_chat"
	// Expired means that nobody answered within 180 s.
	Expired Decision = "expired"
	// Cancelled means that the question was withdrawn. It comes with a reason.
	Cancelled Decision = "cancelled"
)

// A Card is the question put to the person. Its text is safe to show as plain
// text: characters that are invisible or reorder others appear as ⟨U+200B⟩.
type Card struct {
	ID           string // 128 random bits; keep it from the model
	Chat, CallID string
	Note         string // what AllowChat would grant, if it is offered
	Reason       string // why the card was Cancelled; see [Error]
	Action       Action
	Choices      []Decision // Deny is first
	Expires      time.Time
	Decision     Decision // "" while pending
}

// clone keeps one holder of a card from changing what another sees.
func (c Card) clone() Card {
	c.Choices, c.Action.Preview = slices.Clone(c.Choices), slices.Clone(c.Action.Preview)
	return c
}

func (a Action) equal(b Action) bool {
	words := func(a Action) [6]string {
		return [...]string{a.Capability, a.Operation, a.Resource, a.Title, a.Question, a.Covers}
	}
	return words(a) == words(b) && slices.Equal(a.Preview, b.Preview)
}

func (a Action) choices() []Decision {
	switch {
	case slices.ContainsFunc(a.Preview, func(f Field) bool { return f.Commit && displaytext.Reorders(f.Value) }):
		return []Decision{Deny}
	case a.Resource == "" || a.Covers == "":
		return []Decision{Deny, AllowOnce}
	}
	return []Decision{Deny, AllowOnce, AllowChat}
}

// grantable reports whether a grant can stand in for the card. The screen may
// show anything, so consent to one capture says nothing about the next.
func (a Action) grantable() bool {
	return a.Capability != capScreenshot && slices.Contains(a.choices(), AllowChat)
}

// checkSize refuses what a card could show only in part.
func (a Action) checkSize() error {
	longest := max(len(a.Title), len(a.Question), len(a.Covers))
	if a.Capability == capObserve {
		longest = max(longest, len(a.Resource))
	}
	for _, f := range a.Preview {
		longest = max(longest, len(f.Label), len(f.Value))
	}
	if longest > maxField {
		return refusal(ErrInputTooLargeToApprove, "a field has %d bytes, and a card shows at most %d", longest, maxField)
	}
	return nil
}

// newCard returns the words and choices of a's card.
func newCard(a Action, o Options) Card {
	c := Card{Choices: a.choices(), Action: a}
	shown := &c.Action
	shown.Resource = displaytext.Reveal(a.Resource, true)
	shown.Title = displaytext.Reveal(a.Title, false)
	shown.Question = displaytext.Reveal(a.Question, false)
	shown.Covers = displaytext.Reveal(a.Covers, false)
	shown.Preview = nil
	if a.Capability == capObserve {
		shown.Preview = []Field{{Label: "App", Value: displaytext.AppLabel(o.AppName(a.Resource), a.Resource)}}
	}
	for _, f := range a.Preview {
		f.Label, f.Value = displaytext.Reveal(f.Label, false), displaytext.Reveal(f.Value, f.Multiline)
		shown.Preview = append(shown.Preview, f)
	}
	if slices.Contains(c.Choices, AllowChat) {
		c.Note = fmt.Sprintf("Allow for this chat (%s) permits %s for %s, without asking again.",
			AllowChat, shown.Covers, inWords(o.GrantFor))
	}
	return c
}

// inWords rounds up, so that a grant never outlasts what the person was told.
func inWords(d time.Duration) string {
	seconds := int((d + time.Second - 1) / time.Second)
	var words []string
	add := func(n int, unit string) {
		if n == 1 {
			words = append(words, "1 "+unit)
		} else if n > 0 {
			words = append(words, fmt.Sprintf("%d %ss", n, unit))
		}
	}
	add(seconds/3600, "hour")
	add(seconds/60%60, "minute")
	add(seconds%60, "second")
	return strings.Join(words, " ")
}
