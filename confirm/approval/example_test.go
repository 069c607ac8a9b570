package approval_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

type sendInput struct {
	To   string `json:"to"`
	Text string `json:"text"`
}

var sendTool = approval.Tool[sendInput, string]{
	Name: "send_message",
	Describe: func(in sendInput) (approval.Action, error) {
		return approval.SendMessage(confirm.Message{To: in.To, Text: in.Text}, false), nil
	},
	Run: func(context.Context, approval.Call, sendInput) (string, error) {
		return "sent", nil // a real tool hands the message to an outbox
	},
}

// The person allows one message for this chat, and the next needs no card.
func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), approval.Wait)
	defer cancel()
	broker, err := approval.Open(ctx, ":memory:", "me", approval.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer broker.Close()
	send, err := approval.Register(broker, sendTool)
	if err != nil {
		log.Fatal(err)
	}

	stop := broker.Watch("chat-1", func(card approval.Card) {
		if card.Decision != "" {
			return // it has ended: take it off the screen
		}
		fmt.Println(card.Action.Question)
		for _, f := range card.Action.Preview {
			fmt.Printf("  %s: %s\n", f.Label, f.Value)
		}
		fmt.Println(card.Choices)
		fmt.Println(card.Note)
		if err := broker.Answer(ctx, card.ID, approval.AllowChat); err != nil {
			log.Print(err)
		}
	})
	defer stop()

	for _, input := range []string{
		`{"to": "+14155550101", "text": "On my\u200b way"}`,
		`{"to": "+14155550101", "text": "Five more minutes"}`,
		`{"to": "+14155550101", "text": "Hi", "approved": true}`,
	} {
		if out, err := send.Do(ctx, approval.Call{Chat: "chat-1", Input: json.RawMessage(input)}); err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(out)
		}
	}
	// Output:
	// Send this message?
	//   To: +14155550101
	//   Text: On my⟨U+200B⟩ way
	// [deny allow_once allow_chat]
	// Allow for this chat (allow_chat) permits sending messages without files to this recipient for 1 hour, without asking again.
	// sent
	// sent
	// approval: invalid_tool_input (input has a key that is not one of ["text" "to"]): correct the call and make it again
}

// In MCP a question ends the request, and the answer comes with the next one.
func ExampleGate_Ask() {
	ctx := context.Background()
	broker, err := approval.Open(ctx, ":memory:", "me", approval.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer broker.Close()
	send, err := approval.Register(broker, sendTool)
	if err != nil {
		log.Fatal(err)
	}
	call := approval.Call{Chat: "chat-1", Input: json.RawMessage(`{"to": "+14155550101", "text": "On my way"}`)}

	// The first request.
	card, err := send.Ask(ctx, call)
	if err != nil {
		log.Fatal(err)
	}

	// The second, if there was a card, brings its ID and the person's answer.
	if card != nil {
		call.Card = card.ID
		if err := broker.Answer(ctx, call.Card, approval.AllowOnce); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(send.Do(ctx, call))

	_, err = send.Do(ctx, call)
	fmt.Println("used again:", errors.Is(err, approval.ErrNotPending))
	// Output:
	// sent <nil>
	// used again: true
}
