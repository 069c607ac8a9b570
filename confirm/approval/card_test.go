package approval_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

var (
	denyOnly = []approval.Decision{approval.Deny}
	onceOnly = []approval.Decision{approval.Deny, approval.AllowOnce}
	allThree = []approval.Decision{approval.Deny, approval.AllowOnce, approval.AllowChat}
)

// cardOf returns the card of a call that is described as a.
func (h *host) cardOf(name string, a approval.Action) approval.Card {
	h.t.Helper()
	started := h.startAt(h.t.Context(), h.describing(name, a), toAlice(name))
	if started.card == nil {
		h.t.Fatalf("%s: no card: %v", name, started.err())
	}
	return *started.card
}

func TestACardShowsWhatIsInvisible(t *testing.T) {
	inBothForms(t, "in every part", func(h *host) {
		card := h.cardOf("a", approval.Action{
			Capability: "c", Operation: "o", Resource: "r\u200B\n", Title: "t\n", Question: "q\u202E", Covers: "c\u00AD",
			Preview: []approval.Field{{Label: "l\t", Value: "v\n"}, {Label: "m\n", Value: "v\n\t\r\u200B", Multiline: true, Commit: true}},
		})
		if id, err := hex.DecodeString(card.ID); err != nil || len(id) != 16 || card.ID == h.cardOf("b", approval.ListMail()).ID {
			h.t.Errorf("the card's ID %q is not 128 bits of its own", card.ID)
		}
		h.want("card", card, approval.Card{
			ID: card.ID, Chat: chat, CallID: "a", Choices: allThree, Expires: time.Now().Add(cardLife),
			Note: "Allow for this chat (allow_chat) permits c⟨U+00AD⟩ for 1 hour, without asking again.",
			Action: approval.Action{
				Capability: "c", Operation: "o", Resource: "r⟨U+200B⟩\n", Title: "t⟨U+000A⟩", Question: "q⟨U+202E⟩", Covers: "c⟨U+00AD⟩",
				Preview: []approval.Field{
					{Label: "l⟨U+0009⟩", Value: "v⟨U+000A⟩"},
					{Label: "m⟨U+000A⟩", Value: "v\n\t⟨U+000D⟩⟨U+200B⟩", Multiline: true, Commit: true},
				},
			},
		})
	})
	inBothForms(t, "and what runs is unchanged", func(h *host) {
		a := h.start(callOf("a", text{To: alice, Text: "a\u200Bb"}))
		h.must(h.answer(a, approval.AllowOnce))
		out, _ := a.finish()
		h.want("text", out, "a\u200Bb")
	})
}

func TestChoices(t *testing.T) {
	with := func(f approval.Field) approval.Action {
		return approval.Action{Resource: "r", Covers: "c", Preview: []approval.Field{{}, f}}
	}
	inBothForms(t, "each", func(h *host) {
		for name, tc := range map[string]struct {
			action approval.Action
			want   []approval.Decision
		}{
			"a resource and words for it": {approval.Action{Resource: "r", Covers: "c"}, allThree},
			"no resource":                 {approval.Action{Covers: "c"}, onceOnly},
			"no words":                    {approval.Action{Resource: "r"}, onceOnly},
			"a committed bidi control":    {with(approval.Field{Value: "a\u202Eb", Commit: true}), denyOnly},
			"one that is only shown":      {with(approval.Field{Value: "a\u202Eb"}), allThree},
			"a leading U+200F":            {with(approval.Field{Value: "\u200Fשלום", Commit: true}), allThree},
			"a harmless mark":             {with(approval.Field{Value: "a\u200Eb", Commit: true}), allThree},
		} {
			card := h.cardOf(name, tc.action)
			h.want(name, card.Choices, tc.want)
			h.want(name+": has a note", card.Note != "", len(tc.want) == 3)
		}
	})
	inBothForms(t, "a holder of the card cannot add one", func(h *host) {
		a := h.start(callOf("a", text{To: alice, Text: words, Repeat: true}))
		a.card.Choices[1], a.card.Action.Preview[0].Value = approval.AllowChat, bob
		h.wantErr(h.answer(a, approval.AllowChat), approval.ErrOptionNotOffered)
		h.must(h.answer(a, approval.Deny))
		h.want("recipient", h.cards()[1].Action.Preview[0].Value, alice)
	})
}

func TestTheNoteSaysHowLong(t *testing.T) {
	withHost(t, func(h *host) {
		for d, want := range map[time.Duration]string{
			time.Millisecond:              "1 second",
			59 * time.Second:              "59 seconds",
			61 * time.Second:              "1 minute 1 second",
			30 * time.Minute:              "30 minutes",
			2*time.Hour + 59*time.Minute:  "2 hours 59 minutes",
			24 * time.Hour:                "24 hours",
			time.Minute + time.Nanosecond: "1 minute 1 second",
		} {
			h.reopen(owner, approval.Options{GrantFor: d})
			if note := h.start(toAlice("")).card.Note; !strings.Contains(note, " for "+want+",") {
				t.Errorf("%v: the note is %q, want %q in it", d, note, want)
			}
		}
	})
}

func TestAFieldOver4KiB(t *testing.T) {
	atLimit := strings.Repeat("\u00AD", 2048) // it is the bytes given that count, not their markers
	for name, action := range map[string]func(string) approval.Action{
		"value":    approval.RunScript,
		"label":    func(s string) approval.Action { return approval.Action{Preview: []approval.Field{{Label: s}, {}}} },
		"title":    func(s string) approval.Action { return approval.Action{Title: s} },
		"question": func(s string) approval.Action { return approval.Action{Question: s} },
		"covers":   func(s string) approval.Action { return approval.Action{Covers: s} },
		"app id":   func(s string) approval.Action { return readWindow(s, "", 0) },
	} {
		inBothForms(t, name, func(h *host) {
			g := h.describing("over", action(atLimit+"x"))
			h.wantErr(h.startAt(h.t.Context(), g, toAlice("")).err(), approval.ErrInputTooLargeToApprove)
			h.wantNoTrace()
			h.cardOf("at the limit", action(atLimit))
		})
	}
	inBothForms(t, "is no limit where no card is needed", func(h *host) {
		h.grant(h.send, toAlice(""))
		h.want("asks", h.asks(h.send, callOf("", text{To: alice, Text: atLimit + "x"})), false)
	})
}

func TestAWindowsCardNamesTheApp(t *testing.T) {
	const id = "com.example.notes"
	inBothForms(t, "once for each card", func(h *host) {
		h.want("by default", h.cardOf("a", readWindow(id, "", 0)).Action.Preview, []approval.Field{{Label: "App", Value: id}})

		var asked []string
		h.reopen(owner, approval.Options{AppName: func(id string) string {
			h.Idle(chat, time.Now()) // it may use the Broker
			asked = append(asked, id)
			return "\u200ENotes · fake\u200B"
		}})
		h.cardOf("mail", approval.ListMail())
		g := h.describing("window", readWindow(id, "Draft", 0))
		a := h.startAt(h.t.Context(), g, toAlice(""))
		h.want("preview", a.card.Action.Preview,
			[]approval.Field{{Label: "App", Value: "Notes fake⟨U+200B⟩ · " + id}, {Label: "Window", Value: "Draft"}})
		h.must(h.answer(a, approval.AllowChat))
		h.must(a.err())
		h.want("asks again", h.asks(g, toAlice("")), false)
		h.want("names asked for", asked, []string{id})
	})
	inBothForms(t, "and the Broker closes meanwhile", func(h *host) {
		h.reopen(owner, approval.Options{AppName: func(string) string { h.must(h.Close()); return "" }})
		a := h.startAt(h.t.Context(), h.describing("window", readWindow(id, "", 0)), toAlice(""))
		h.wantDenied(a.err(), approval.Cancelled, "closed")
		h.wantNoTrace()
	})
}

func TestACardWithTooManyFields(t *testing.T) {
	inBothForms(t, "is not made", func(h *host) {
		g := h.describing("over", approval.Action{Preview: make([]approval.Field, 129)})
		h.wantErr(h.startAt(h.t.Context(), g, toAlice("")).err(), approval.ErrInputTooLargeToApprove)
		full := slices.Repeat([]approval.Field{{Value: strings.Repeat("x", 512)}}, 128)
		g = h.describing("over 64 KiB", approval.Action{Title: "x", Preview: full})
		h.wantErr(h.startAt(h.t.Context(), g, toAlice("")).err(), approval.ErrInputTooLargeToApprove)
		h.wantNoTrace()
		h.cardOf("at both limits", approval.Action{Preview: full})
		largest := confirm.Message{To: alice, Service: "SMS", Text: strings.Repeat("x", 4096), Files: slices.Repeat([]string{"/" + strings.Repeat("x", 511)}, 100)}
		h.cardOf("the largest message", approval.RepeatMessage(largest, "a", confirm.Sent))
	})
}

func TestTooManyPendingCards(t *testing.T) {
	h := &host{t: t, path: ":memory:"}
	h.open(owner, approval.Options{})
	defer h.Close()
	granted := h.ask(callOf("", text{To: bob}))
	h.must(h.Answer(t.Context(), granted.Card, approval.AllowChat))
	var last approval.Call
	for range 1024 {
		last = h.ask(toAlice(""))
	}
	h.wantErr(second(h.send.Ask(t.Context(), toAlice("over"))), approval.ErrTooManyCards)
	h.wantErr(h.do(toAlice("over")), approval.ErrTooManyCards)
	h.must(h.do(callOf("needs no card", text{To: bob})))

	missing := h.register(textTool{Name: "with a file", Describe: func(text) (approval.Action, error) {
		return approval.Action{Files: []string{"missing"}}, fs.ErrNotExist
	}})
	hidden := second(missing.Ask(t.Context(), toAlice("over")))
	h.want("the words for a missing file", hidden.Error(), second(h.send.Ask(t.Context(), toAlice("over"))).Error())
	h.want("the host gets the cause", errors.Is(hidden, fs.ErrNotExist), true)

	h.must(h.Answer(t.Context(), last.Card, approval.Deny))
	h.ask(toAlice("over")) // the refusal has not used up its ID
	h.wantErr(h.do(toAlice("")), approval.ErrTooManyCards)
}

func TestALogHoldsNoTextAddressOrCardID(t *testing.T) {
	withHost(t, func(h *host) {
		call := toAlice("call-7")
		card, err := h.send.Ask(t.Context(), call)
		h.must(err)
		call.Card, call.Approved = card.ID, card.Action
		for _, value := range []any{card, *card, call, &call, card.Action} {
			var log strings.Builder
			slog.New(slog.NewTextHandler(&log, nil)).Info("", "value", value)
			slog.New(slog.NewJSONHandler(&log, nil)).Info("", "value", value)
			for _, secret := range []string{"lighthouse", "5550101", card.ID} {
				h.want(fmt.Sprintf("a logged %T holds %s", value, secret), strings.Contains(log.String(), secret), false)
			}
			h.want("it says which", strings.Contains(log.String(), "call-7") || strings.Contains(log.String(), "send_message"), true)
		}
	})
}

func TestALoggedFieldHasOnlyItsSize(t *testing.T) {
	if got := (approval.Field{Label: "Text", Value: "lighthouse"}).LogValue().String(); got != "[bytes=10]" {
		t.Errorf("got %s", got)
	}
}
