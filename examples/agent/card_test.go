package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func TestEachAnswer(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := start(t, setup{protocol: protocol})
		for _, no := range []answer{deny, says("decline", nil), says("cancel", nil), says("accept", nil), says("accept", object{}),
			says("decline", object{"decision": "allow_once"})} {
			c.expect(refused("approval_denied"), sendName, to(alice), no)
		}
		c.hasSent(0)

		c.expect(delivered, sendName, object{"to": alice, "text": "one"}, once)
		c.expect(delivered, sendName, object{"to": alice, "text": "two"}, forChat)
		c.expect(delivered, sendName, object{"to": alice, "text": "three"})
		c.expect(refused("approval_denied"), sendName, to(offline), deny)
		c.expect(refused("approval_denied"), readHistoryName, object{"to": alice}, deny)
		c.hasSent(3)
	})
}

func TestAGrantEndsWithTheServer(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(delivered, sendName, object{"to": alice, "text": "one"}, forChat)
	c.stop()
	start(t, setup{state: c.state}).expect(refused("approval_denied"), sendName, to(alice), deny)
}

const forThisRun = ", without asking again. That lasts for this run of the server, and for 1 hour at most."

func TestWhatACardShows(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	const (
		send = "Send this message?\n\n"
		note = "\n\nAllow for this run permits sending messages without files to this recipient" + forThisRun
	)
	for _, tc := range []struct {
		name string
		args object
		want shownCard
	}{
		{"a text cannot forge a line", object{"to": alice, "text": "a\nTo: " + offline + "\r\u200b"},
			shownCard{send + "To: " + alice + "\nText:\n│ a\n│ To: " + offline + "⟨U+000D⟩⟨U+200B⟩" + note, allChoices}},
		{"a group has its name and members", object{"group": bookClub, "text": "a"},
			shownCard{send + "Name: Book club\nMembers: " + alice + ", " + offline + "\nGroup: " + bookClub + "\nText:\n│ a" + note, allChoices}},
		{"a reordered text can only be denied", object{"to": alice, "text": "a\u202eb"},
			shownCard{send + "To: " + alice + "\nText:\n│ a⟨U+202E⟩b\n\n" +
				"This can only be denied: it has invisible characters that change the order in which text is read.", []string{"deny"}}},
	} {
		equal(t, tc.name, []shownCard{tc.want}, c.call(sendName, tc.args, deny).Cards)
	}
}

func TestAFileAlwaysAsksAndShowsWhatItIs(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	key, err := filepath.EvalSymlinks(newFile(t, "id_rsa"))
	must(t, err)
	link := filepath.Join(t.TempDir(), "cat.png")
	if err := os.Symlink(key, link); err != nil {
		t.Skip("this system has no links:", err)
	}
	c.expect(delivered, sendName, to(alice), forChat)

	args := object{"to": alice, "text": "a cat", "files": []string{link}}
	equal(t, "the card", []shownCard{{
		Text:    "Send this message?\n\nTo: " + alice + "\nFile: " + key + " (7 bytes, sent as cat.png)\nText:\n│ a cat",
		Choices: []string{"deny", "allow_once"},
	}}, c.expect(refused("approval_denied"), sendName, args, deny).Cards)

	other := newFile(t, "other")
	c.expect(refused("not_pending"), sendName, args, func(ctx context.Context) *mcp.ElicitResult {
		if err := os.Rename(other, key); err != nil {
			t.Error(err)
		}
		return once(ctx)
	})
	c.hasSent(1)
}

func TestAClientThatCannotAsk(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		onlyLinks := &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{URL: &mcp.URLElicitationCapabilities{}}}
		for _, s := range []setup{
			{protocol: protocol, mute: true},
			{protocol: protocol, client: mcp.ClientOptions{Capabilities: onlyLinks}},
		} {
			c := start(t, s)
			c.expect(refused("approval_required"), sendName, to(alice))
			c.expect(refused("approval_required"), listChatsName, nil)
			c.expect(refused("approval_required"), searchMessagesName, nil)
			c.expect(refused("approval_required"), readHistoryName, object{"to": alice})
			c.hasSent(0)
		}
	})
}

func TestChoicesAreTitledAsTheProtocolAllows(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		forms := make(chan object, 1)
		c := start(t, setup{protocol: protocol, client: mcp.ClientOptions{
			ElicitationHandler: func(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				var form struct{ Properties struct{ Decision object } }
				err := convert(req.Params.RequestedSchema, &form)
				forms <- form.Properties.Decision
				return deny(ctx), err
			},
		}})
		c.expect(refused("approval_denied"), listChatsName, nil)
		want := object{"type": "string", "title": "Your answer", "default": "deny", "oneOf": []any{
			object{"const": "deny", "title": "Deny"},
			object{"const": "allow_once", "title": "Allow once"},
			object{"const": "allow_chat", "title": "Allow for this run"},
		}}
		if protocol == "2025-06-18" {
			delete(want, "oneOf")
			want["enum"], want["enumNames"] = []any{"deny", "allow_once", "allow_chat"}, []any{"Deny", "Allow once", "Allow for this run"}
		}
		equal(t, "the form", want, <-forms)
	})
}

// In the last protocol the question ends the request, so its error never reaches the server.
func TestAClientsErrorIsARefusal(t *testing.T) {
	t.Parallel()
	for _, protocol := range protocols[:2] {
		c := start(t, setup{protocol: protocol, client: mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return nil, errors.New("cannot show " + req.Params.Message)
			},
		}})
		got := c.expect(refused("approval_denied"), sendName, to(alice))
		got.has(t, "failed to ask the person")
		equal(t, "what it quotes", "", private.FindString(got.Text))
		c.hasSent(0)
	}
}

// startByHand starts a client that leaves it to the test to carry each card back.
func startByHand(t *testing.T, state string) *client {
	t.Helper()
	return start(t, setup{state: state, client: mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}})
}

func (c *client) cardFor(p *mcp.CallToolParams) string {
	c.t.Helper()
	res, err := c.session.CallTool(c.t.Context(), p)
	must(c.t, err)
	if !res.NeedsInput() || res.RequestState == "" {
		c.t.Fatalf("want a card, got %v", res.StructuredContent)
	}
	return res.RequestState
}

func (c *client) sendCard(args object) string {
	c.t.Helper()
	return c.cardFor(&mcp.CallToolParams{Name: sendName, Arguments: args})
}

func answered(args object, card string, d approval.Decision) *mcp.CallToolParams {
	return &mcp.CallToolParams{Name: sendName, Arguments: args, RequestState: card,
		InputResponses: mcp.InputResponseMap{questionKey: chooses(d)(nil)}}
}

func (c *client) allow(args object, card string) seen {
	c.t.Helper()
	return c.do(answered(args, card, approval.AllowOnce))
}

func TestAForgedCard(t *testing.T) {
	t.Parallel()
	c := startByHand(t, "")
	c.allow(to(alice), "00112233445566778899aabbccddeeff").is(t, refused("not_pending"))
	c.cardFor(answered(to(alice), "", approval.AllowChat)) // an answer to no question is asked about

	for _, change := range []object{{"to": offline}, {"text": "other words"}, {"files": []string{newFile(t, "secret")}}} {
		card, changed := c.sendCard(to(alice)), to(alice)
		maps.Copy(changed, change)
		c.allow(changed, card).is(t, refused("not_pending"))
		c.allow(to(alice), card).is(t, refused("not_pending"))
	}
	readCard := c.cardFor(&mcp.CallToolParams{Name: readHistoryName, Arguments: object{"to": alice}})
	c.allow(to(alice), readCard).is(t, refused("not_pending"))

	c.do(&mcp.CallToolParams{Name: sendName, Arguments: to(alice), RequestState: c.sendCard(to(alice))}).is(t, refused("approval_denied"))
	c.hasSent(0)
}

func TestAReusedCard(t *testing.T) {
	t.Parallel()
	c := startByHand(t, "")
	denied := c.sendCard(to(alice))
	c.do(answered(to(alice), denied, approval.Deny)).is(t, refused("approval_denied"))
	c.allow(to(alice), denied).is(t, refused("not_pending"))

	for sent := 1; sent <= 2; sent++ { // the second is a repeat
		card := c.sendCard(to(alice))
		c.allow(to(alice), card).is(t, delivered)
		c.allow(to(alice), card).is(t, refused("not_pending").after(delivered))
		c.hasSent(sent)
	}

	old := c.sendCard(to(offline))
	c.stop()
	c = startByHand(t, c.state)
	c.allow(to(offline), old).is(t, refused("not_pending"))
	c.hasSent(2)
}

func TestAChoiceThatWasNotOffered(t *testing.T) {
	t.Parallel()
	c := startByHand(t, "")
	c.allow(to(alice), c.sendCard(to(alice))).is(t, delivered)
	for _, d := range []approval.Decision{approval.AllowChat, "yes"} {
		card := c.sendCard(to(alice))
		c.do(answered(to(alice), card, d)).is(t, refused("option_not_offered").after(delivered))
		c.allow(to(alice), card).is(t, refused("not_pending").after(delivered))
	}
	c.hasSent(1)
}

func TestACardHoldsOnlyForTheFactsItShowed(t *testing.T) {
	t.Parallel()
	c := startByHand(t, "")

	// First two cards that do not say "repeat", then two about one earlier send.
	for sent := 1; sent <= 2; sent++ {
		first, second := c.sendCard(to(alice)), c.sendCard(to(alice))
		c.allow(to(alice), first).is(t, delivered)
		c.allow(to(alice), second).is(t, refused("repeat").after(delivered))
		c.hasSent(sent)
	}

	// The person agrees to a repeat because of a doubt that has since gone.
	c.allow(to(silent), c.sendCard(to(silent))).is(t, noRow)
	card := c.sendCard(to(silent))
	c.addChat(messagestest.Chat{Handles: []string{silent}}, messagestest.Row{Text: words, State: messagestest.State{Sent: true, Delivered: true}})
	c.allow(to(silent), card).is(t, refused("repeat").after(delivered))

	// The number has become ambiguous.
	card = c.sendCard(to("4155550102"))
	c.addChat(messagestest.Chat{Handles: []string{offline}})
	c.addChat(messagestest.Chat{Handles: []string{"+494155550102"}})
	c.allow(to("4155550102"), card).is(t, verdict{IsError: true, Status: "not_sent", SafeToRetry: true})
	c.hasSent(3)
}
