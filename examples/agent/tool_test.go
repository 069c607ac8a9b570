package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
)

var implementation = &mcp.Implementation{Name: "test", Version: "0"}

// connect returns a client on a server in this process.
func connect(t *testing.T, s *server) *client {
	t.Helper()
	c := &client{t: t, tools: map[string]*mcp.Tool{}}
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := s.mcp.Connect(t.Context(), serverEnd, nil)
	must(t, err)
	c.session, err = mcp.NewClient(implementation, &mcp.ClientOptions{ElicitationHandler: c.ask}).Connect(t.Context(), clientEnd, nil)
	must(t, err)
	t.Cleanup(func() { c.session.Close() })
	for tool, err := range c.session.Tools(t.Context(), nil) {
		must(t, err)
		c.tools[tool.Name] = tool
	}
	return c
}

// Of two like sends made at once under a grant, one can become a repeat just after
// the gate has said that it needs no card.
func TestACallThatLosesItsGrantGetsACard(t *testing.T) {
	t.Parallel()
	broker, err := approval.Open(t.Context(), ":memory:", "test", approval.Options{})
	must(t, err)
	defer broker.Close()
	s := &server{life: t.Context(), log: slog.New(slog.DiscardHandler), mcp: mcp.NewServer(implementation, nil), broker: broker, chat: "chat"}

	const firstRepeat = 4 // the first call is described twice, and the second is then asked about
	described := 0
	must(t, tool[struct{}, report]{
		name: sendName,
		describe: func(context.Context, struct{}) (approval.Action, error) {
			described++
			return approval.SendMessage(confirm.Message{To: alice, Text: words}, described >= firstRepeat), nil
		},
		run: func(context.Context, approval.Call, struct{}) (report, error) {
			return report{entry: outbox.Entry{Result: confirm.Result{Status: confirm.Delivered}}}, nil
		},
	}.offer(s))

	c := connect(t, s)
	c.expect(delivered, sendName, nil, forChat)
	got := c.expect(delivered, sendName, nil, once)
	equal(t, "the choices for a repeat", []string{"deny", "allow_once"}, got.Cards[0].Choices)
}

func TestAHugePathOrIDIsRefusedUncopied(t *testing.T) {
	s := &server{log: slog.New(slog.DiscardHandler)}
	m := &messages{} // it has no history, so a call that got further would panic
	send := handler[sendArgs, report]{tool: m.sendTool(), server: s}
	status := handler[statusArgs, report]{tool: m.statusTool(), server: s}
	for _, tc := range []struct {
		name, before, after string
		handle              mcp.ToolHandler
	}{
		{"a path", `{"to":"+14155550101","files":["`, `"]}`, send.handle},
		{"an id", `{"id":"`, `"}`, status.handle},
	} {
		arguments := append(append([]byte(tc.before), testbed.Huge()...), tc.after...)
		testbed.CopiesNothing(t, tc.name, func() {
			res, err := tc.handle(t.Context(), &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{Arguments: arguments}})
			must(t, err)
			got := verdict{IsError: res.IsError}
			must(t, convert(res.StructuredContent, &got))
			equal(t, tc.name, refused("input_too_large_to_approve"), got)
		})
	}
}

func TestAHugeOrDeepCallGetsAnErrorAndTheNextWorks(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	for name, text := range map[string]string{
		"deep": strings.Repeat("[", 1100) + strings.Repeat("]", 1100),
		"huge": `"` + strings.Repeat("a", 17<<20) + `"`,
	} {
		_, err := c.session.CallTool(t.Context(), &mcp.CallToolParams{Name: sendName, Arguments: json.RawMessage(`{"text":` + text + `}`)})
		if err == nil || !strings.Contains(err.Error(), "nothing was done") {
			t.Errorf("%s: got %v", name, err)
		}
		c.expect(delivered, sendName, object{"to": alice, "text": name}, once)
	}
}
