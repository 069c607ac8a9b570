package approval

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// A Decision is how a card ends.
type Decision string

const (
	// Deny refuses the call. An empty answer means the same.
	Deny Decision = "deny"
	// AllowOnce lets this call run.
	AllowOnce Decision = "allow_once"
	// AllowChat lets this call run, and grants the same action in this chat, for this
	// owner. The grant covers no call whose own card would not offer AllowChat.
	AllowChat Decision = "allow_chat"
	// Expired means that nobody answered within 180 s.
	Expired Decision = "expired"
	// Cancelled means that the question was withdrawn. It comes with a reason.
	Cancelled Decision = "cancelled"
)

// A Card is the question put to the person. Its text is safe to show as plain
// text: characters that are invisible or reorder others appear as ⟨U+200B⟩, though
// what runs is unchanged. An emoji of Unicode 17 keeps its own joiners, selectors and tags.
//
// Its Choices are Deny and AllowOnce, and also AllowChat if the Action has a Resource and
// Covers. If a text, script or file name has a bidi control, Deny is the only one.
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

// LogValue gives slog the card's state, without its words or its ID, with which
// a reader of the log could answer it.
func (c Card) LogValue() slog.Value {
	return slog.GroupValue(
		slog.String("chat", c.Chat), slog.String("call", c.CallID), slog.Any("action", c.Action),
		slog.String("decision", string(c.Decision)), slog.String("reason", c.Reason))
}

// clone keeps one holder of a card from changing what another sees.
func (c Card) clone() Card {
	c.Choices, c.Action = slices.Clone(c.Choices), c.Action.clone()
	return c
}

// newCard returns the words and choices of a's card.
func newCard(a Action, o Options) Card {
	c := Card{Choices: a.choices(), Action: a}
	shown := &c.Action
	shown.Resource = displaytext.Reveal(a.Resource, true)
	shown.Title = displaytext.Reveal(a.Title, false)
	shown.Question = displaytext.Reveal(a.Question, false)
	shown.Covers = displaytext.Reveal(a.Covers, false)
	shown.Preview, shown.Files = nil, nil // the paths are not safe to show, and Preview has them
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
