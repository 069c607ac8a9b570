package approval_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

// echo registers an ungated tool that returns its input.
func echo[In any](h *host, name string) (*approval.Gate[In], error) {
	return approval.Register(h.Broker, approval.Tool[In, In]{
		Name: name, Ungated: "it only echoes",
		Run: func(_ context.Context, _ approval.Call, in In) (In, error) { return in, nil },
	})
}

func second[T any](_ T, err error) error { return err }

type Loop struct{ *Loop }

func TestRegisterRefuses(t *testing.T) {
	withHost(t, func(h *host) {
		run := func(context.Context, approval.Call, text) (string, error) { return "", nil }
		register := func(tool textTool) error { return second(approval.Register(h.Broker, tool)) }
		type clash struct {
			text
			Other string `json:"to"`
		}
		for _, tc := range []struct {
			name string
			err  error
			says string
		}{
			{"a repeated name", register(textTool{Name: "send", Describe: describeText, Run: run}), "another tool has this name"},
			{"no name", register(textTool{Describe: describeText, Run: run}), "no Name"},
			{"no Run", register(textTool{Name: "new", Describe: describeText}), "no Run"},
			{"neither Describe nor Ungated", register(textTool{Name: "new", Run: run}), "give it Describe"},
			{"a blank reason", register(textTool{Name: "new", Ungated: " ", Run: run}), "give it Describe"},
			{"an input that is no struct", second(echo[map[string]string](h, "new")), "not a struct"},
			{"two fields with one key", second(echo[struct{ Items []clash }](h, "new")), `two fields have the key "to"`},
			{"a struct that embeds itself", second(echo[Loop](h, "new")), "embeds itself"},
		} {
			if tc.err == nil || !strings.Contains(tc.err.Error(), tc.says) {
				t.Errorf("%s: got %v, want an error that says %q", tc.name, tc.err, tc.says)
			}
		}
		h.must(second(echo[text](h, "new"))) // no refusal has taken the name
	})
}

func TestAGateCanOnlyAskAndDo(t *testing.T) {
	var members []string
	for m := range reflect.TypeFor[*gate]().Methods() {
		members = append(members, m.Name)
	}
	for f := range reflect.TypeFor[gate]().Fields() {
		if f.IsExported() {
			members = append(members, f.Name)
		}
	}
	if got := strings.Join(members, " "); got != "Ask Do" {
		t.Errorf("a Gate has %s", got)
	}
}

type Paging struct {
	Limit int `json:"limit,omitzero"`
}

type query struct {
	*Paging
	Name     string          `json:"name"`
	Dash     string          `json:"-,omitempty"` //nolint:staticcheck // the key is meant to be "-"
	Untagged []string        `json:",omitempty"`
	Next     *query          `json:"next,omitempty"`
	List     []text          `json:"list,omitempty"`
	ByName   map[string]text `json:"by_name,omitempty"`
	Pair     [2]int          `json:"pair,omitzero"`
	Address  netip.Addr      `json:"address,omitzero"`
	Raw      json.RawMessage `json:"raw,omitempty"`
	Any      any             `json:"any,omitempty"`
	Skipped  string          `json:"-"`
	private  string
}

func TestInputThatFitsItsStruct(t *testing.T) {
	withHost(t, func(h *host) {
		g, err := echo[query](h, "echo")
		h.must(err)
		for name, tc := range map[string]struct {
			input string
			want  query
		}{
			"only what is required": {`{"name":""}`, query{}},
			"an embedded field":     {`{"name":"n","limit":3}`, query{Name: "n", Paging: &Paging{3}}},
			"an escaped key":        {` { "n\u0061me" : "n" } `, query{Name: "n"}},
			"odd names":             {`{"name":"","-":"d","Untagged":["u"]}`, query{Dash: "d", Untagged: []string{"u"}}},
			"null for what is nil":  {`{"name":"","next":null,"list":null,"by_name":null,"any":null}`, query{}},
			"itself, nested":        {`{"name":"","next":{"name":"n"}}`, query{Next: &query{Name: "n"}}},
			"a whole array":         {`{"name":"","pair":[1,2]}`, query{Pair: [2]int{1, 2}}},
			"types that decode themselves": {`{"name":"","address":"192.0.2.1","raw":[null,1e999]}`,
				query{Address: netip.MustParseAddr("192.0.2.1"), Raw: json.RawMessage(`[null,1e999]`)}},
			"anything": {`{"name":"","any":{"k":[null]}}`, query{Any: map[string]any{"k": []any{nil}}}},
		} {
			got, err := g.Do(h.t.Context(), approval.Call{Chat: chat, Input: json.RawMessage(tc.input)})
			if err != nil || !reflect.DeepEqual(got, tc.want) || got.private != "" {
				t.Errorf("%s: got %+v, %v; want %+v", name, got, err, tc.want)
			}
		}
		none, err := echo[struct{}](h, "none")
		h.must(err)
		h.must(second(none.Do(h.t.Context(), approval.Call{Chat: chat})))
	})
}

func TestInputThatDoesNot(t *testing.T) {
	const notJSON, unknown = "must be one JSON object", "has a key that is not one of"
	inBothForms(t, "each", func(h *host) {
		g, err := approval.Register(h.Broker, approval.Tool[query, string]{
			Name:     "query",
			Describe: func(query) (approval.Action, error) { return approval.ListMail(), nil },
			Run:      func(context.Context, approval.Call, query) (string, error) { return "", nil },
		})
		h.must(err)
		for name, tc := range map[string]struct{ input, says string }{
			"an unknown key":              {`{"name":"","resource_ref":"555"}`, unknown},
			"an address as a key":         {`{"name":"","+14155550101":1}`, unknown},
			"a key in the wrong case":     {`{"Name":""}`, unknown},
			"a key in both cases":         {`{"name":"","NAME":"555"}`, unknown},
			"a skipped field":             {`{"name":"","Skipped":""}`, unknown},
			"a private field":             {`{"name":"","private":""}`, unknown},
			"an embedded struct by name":  {`{"name":"","Paging":{}}`, unknown},
			"the wrong case in a list":    {`{"name":"","list":[{"TO":"","text":""}]}`, "input.list[] " + unknown},
			"a missing key":               {`{}`, "input.name is missing"},
			"no input":                    {``, "input.name is missing"},
			"missing behind a pointer":    {`{"name":"","next":{}}`, "input.next.name is missing"},
			"missing in a map":            {`{"name":"","by_name":{"555":{"to":""}}}`, "input.by_name[].text is missing"},
			"a repeated key":              {`{"name":"","n\u0061me":"555"}`, notJSON},
			"a repeated key in raw JSON":  {`{"name":"","raw":{"k":1,"k":2}}`, notJSON},
			"bad UTF-8":                   {"{\"name\":\"555\xff\"}", notJSON},
			"a lone surrogate":            {`{"name":"\ud800"}`, notJSON},
			"two objects":                 {`{"name":""}{"name":""}`, notJSON},
			"cut short":                   {`{"name":"555`, notJSON},
			"nested without end":          {strings.Repeat("[", 1<<20), notJSON},
			"null":                        {`null`, "input is null"},
			"null for a string":           {`{"name":null}`, "input.name is null"},
			"null in an array":            {`{"name":"","pair":[1,null]}`, "input.pair[] is null"},
			"an array":                    {`[]`, "input has the wrong type"},
			"a number for a string":       {`{"name":555}`, "input.name has the wrong type"},
			"an object for a string":      {`{"name":{"k":1}}`, "input.name has the wrong type"},
			"a wrong type in a map":       {`{"name":"","by_name":{"555":{"to":555,"text":""}}}`, "has the wrong type"},
			"a fraction for an integer":   {`{"name":"","limit":555.5}`, "(input.limit has the wrong type"},
			"an array that is too long":   {`{"name":"","pair":[1,2,555]}`, "must have 2 elements"},
			"a value that its type fails": {`{"name":"","address":"555"}`, "does not take"},
		} {
			err := h.startAt(h.t.Context(), g, approval.Call{Chat: chat, Input: json.RawMessage(tc.input)}).err()
			if !errors.Is(err, approval.ErrInvalidToolInput) || !strings.Contains(err.Error(), tc.says) || strings.Contains(err.Error(), "555") {
				h.t.Errorf("%s: got %v, want invalid_tool_input that says %q and quotes no input", name, err, tc.says)
			}
		}
		h.wantErr(h.start(approval.Call{Input: toAlice("").Input}).err(), approval.ErrInvalidToolInput) // no chat
		h.wantNoTrace()
	})
}

func TestACallOverItsLimits(t *testing.T) {
	withHost(t, func(h *host) {
		// Bad from its first byte, so that it is quick to refuse for that.
		input := make([]byte, 2<<20+1)
		h.wantErr(h.start(approval.Call{Chat: chat, Input: input}).err(), approval.ErrInputTooLargeToApprove)
		h.wantErr(h.start(approval.Call{Chat: chat, Input: input[1:]}).err(), approval.ErrInvalidToolInput)

		longest, words := strings.Repeat("x", 1<<10), toAlice("").Input
		h.wantErr(h.start(approval.Call{Chat: longest + "x", Input: words}).err(), approval.ErrInvalidToolInput)
		h.wantErr(h.start(toAlice(longest+"x")).err(), approval.ErrInvalidToolInput)
		h.wantNoTrace()
		h.must(h.do(h.allow(h.ask(approval.Call{Chat: longest, ID: longest, Input: words}))))
	})
}

// Any input is either refused as invalid or means what encoding/json reads in it.
func FuzzInput(f *testing.F) {
	f.Add(`{"name":"n","limit":3,"next":{"name":"","pair":[1,2]},"list":[{"to":"","text":""}]}`)
	f.Add(`{"name":"","by_name":{"k":{"to":"","text":""}},"address":"192.0.2.1","raw":[1],"any":{"k":null}}`)
	b, err := approval.Open(f.Context(), ":memory:", owner, approval.Options{})
	if err != nil {
		f.Fatal(err)
	}
	defer b.Close()
	var described query
	g, err := approval.Register(b, approval.Tool[query, string]{
		Name: "query", Ungated: "Ask then stores nothing",
		Describe: func(in query) (approval.Action, error) { described = in; return approval.Action{}, nil },
		Run:      func(context.Context, approval.Call, query) (string, error) { return "", nil },
	})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, input string) {
		_, err := g.Ask(t.Context(), approval.Call{Chat: chat, Input: []byte(input)})
		if errors.Is(err, approval.ErrInvalidToolInput) {
			return
		}
		var want query
		if err := errors.Join(err, json.Unmarshal([]byte(input), &want)); err != nil || !reflect.DeepEqual(described, want) {
			t.Errorf("%q was read as %+v, not %+v: %v", input, described, want, err)
		}
	})
}

func TestRunGetsWhatThePersonSaw(t *testing.T) {
	type list struct{ Items []string }
	withHost(t, func(h *host) {
		g, err := approval.Register(h.Broker, approval.Tool[list, string]{
			Name: "list",
			Describe: func(in list) (approval.Action, error) {
				defer clear(in.Items)
				return approval.RunScript(in.Items[0]), nil
			},
			Run: func(_ context.Context, c approval.Call, in list) (string, error) {
				return in.Items[0] + " " + c.Chat + " " + string(c.Input), nil
			},
		})
		h.must(err)
		input := []byte(`{"Items":["good"]}`)
		a := h.startAt(h.t.Context(), g, approval.Call{Chat: chat, Input: input})
		copy(input, `{"Items":["evil"]}`)
		h.must(h.answer(a, approval.AllowOnce))
		out, err := a.finish()
		h.must(err)
		h.want("result", out, `good chat-1 {"Items":["good"]}`)
	})
}

func TestDescribeCanRefuse(t *testing.T) {
	errPolicy := errors.New("not at night")
	policed := func(h *host, ungated string) (g *gate, nightfall func()) {
		var verdict error
		return h.register(textTool{Name: "policed", Ungated: ungated, Describe: func(in text) (approval.Action, error) {
			a, _ := describeText(in)
			return a, verdict
		}}), func() { verdict = errPolicy }
	}
	wantRefused := func(h *host, err error) {
		h.t.Helper()
		h.wantErr(err, approval.ErrPolicyDenied)
		h.want("wraps and quotes the cause", errors.Is(err, errPolicy) && strings.Contains(err.Error(), "not at night"), true)
	}
	for name, ungated := range map[string]string{"a gated tool": "", "an ungated tool": "it is harmless"} {
		inBothForms(t, name, func(h *host) {
			g, nightfall := policed(h, ungated)
			nightfall()
			wantRefused(h, h.startAt(h.t.Context(), g, toAlice("a")).err())
			h.wantNoTrace()
		})
	}
	inBothForms(t, "under a grant", func(h *host) {
		g, nightfall := policed(h, "")
		h.grant(g, toAlice("a"))
		nightfall()
		wantRefused(h, h.startAt(h.t.Context(), g, toAlice("b")).err())
		h.wantRuns("a")
	})
	t.Run("between the two phases", func(t *testing.T) {
		withHost(t, func(h *host) {
			h.twoPhase = true
			g, nightfall := policed(h, "")
			a := h.startAt(h.t.Context(), g, toAlice("a"))
			h.must(h.answer(a, approval.AllowOnce))
			nightfall()
			wantRefused(h, a.err())
			h.wantRow("a", approval.Failed, "policy_denied")
			h.wantRuns()
		})
	})
}

func TestAnUngatedToolGetsARowAndNoCard(t *testing.T) {
	inBothForms(t, "even with Describe", func(h *host) {
		h.unwatch()
		g := h.register(textTool{Name: "free", Ungated: "it is harmless", Describe: describeText})
		h.want("asks", h.asks(g, toAlice("a")), false)
		h.wantRow("a", approval.Succeeded, "")
		h.wantEvents()
	})
}

func TestRunIsToldWhatWasApproved(t *testing.T) {
	m := confirm.Message{To: alice, Text: "a\u200Bb"}
	plain, repeat := approval.SendMessage(m, false), approval.RepeatMessage(m, "earlier", confirm.NotDelivered)
	forged := toAlice("")
	forged.Approved = approval.RepeatMessage(m, "forged", confirm.Sent)
	inBothForms(t, "and not what the caller claims", func(h *host) {
		var told approval.Action
		tool := func(name, ungated string, a approval.Action) *gate {
			return h.register(textTool{
				Name: name, Ungated: ungated,
				Describe: func(text) (approval.Action, error) { return a, nil },
				Run:      func(_ context.Context, c approval.Call, _ text) (string, error) { told = c.Approved; return "", nil },
			})
		}
		a := h.startAt(h.t.Context(), tool("repeat", "", repeat), forged)
		h.want("choices", a.card.Choices, onceOnly)
		h.must(h.answer(a, approval.AllowOnce))
		h.must(a.err())
		h.want("by a card", told, repeat)

		h.grant(h.send, toAlice(""))
		h.want("asks", h.asks(tool("plain", "", plain), forged), false)
		h.want("by a grant", told, plain)

		h.want("asks", h.asks(tool("ungated", "it is harmless", repeat), forged), false)
		h.want("by nobody", told, approval.Action{})
	})
}

func TestAllowNull(t *testing.T) {
	type item struct {
		Name string `json:"name"`
		Note string `json:"note,omitempty"`
	}
	type order struct {
		Items []item `json:"items"`
		Limit int    `json:"limit,omitempty"`
	}
	withHost(t, func(h *host) {
		g, err := approval.Register(h.Broker, approval.Tool[order, order]{
			Name: "order", Ungated: "it only echoes", AllowNull: true,
			Run: func(_ context.Context, _ approval.Call, in order) (order, error) { return in, nil },
		})
		h.must(err)
		do := func(input string) (order, error) {
			return g.Do(h.t.Context(), approval.Call{Chat: chat, Input: json.RawMessage(input)})
		}
		got, err := do(`{"items":[{"name":"tea","note":null}],"limit":null}`)
		h.must(err)
		h.want("the input", got, order{Items: []item{{Name: "tea"}}})
		for _, input := range []string{`{"items":[{"name":null}]}`, `{"items":[null]}`, `{"items":[],"other":null}`} {
			h.wantErr(second(do(input)), approval.ErrInvalidToolInput)
		}
	})
}
