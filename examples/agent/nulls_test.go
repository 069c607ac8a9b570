package main

import (
	"encoding/json"
	"maps"
	"reflect"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestNullIsTheSameAsLeftOut(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	sent := c.expect(delivered, sendName, object{"to": alice, "group": nil, "text": words, "files": nil, "service": nil}, once)
	for name, args := range map[string]object{
		statusName: {"id": sent.ID}, waitName: {"id": sent.ID}, readHistoryName: {"group": bookClub}, listChatsName: {}, searchMessagesName: {},
	} {
		var schema struct{ Properties object }
		must(t, convert(c.tools[name].InputSchema, &schema))
		for key := range schema.Properties {
			if args[key] == nil {
				args[key] = json.RawMessage("null")
			}
		}
		c.lineUp(once)
		if got := c.do(&mcp.CallToolParams{Name: name, Arguments: args}); got.Verdict.IsError {
			t.Errorf("%s: %s", name, got.Text)
		}
	}
}

func TestWithoutNulls(t *testing.T) {
	schema, err := inputSchema[waitArgs]()
	must(t, err)
	for in, want := range map[string]string{
		``:                                    ``,
		`null`:                                ``,
		`{"after":null}`:                      `{}`,
		`{ "aft\u0065r" : null , "id": "a" }`: `{"id": "a"}`,
		`{"id":null,"other":null}`:            `{"id":null,"other":null}`,
		`{"id":"a","after":null,"id":"b"}`:    `{"id":"a","id":"b"}`,
		`{"after":"null","id":[null]}`:        `{"after":"null","id":[null]}`,
		`{"after":null`:                       `{"after":null`,
		`1e999`:                               `1e999`,
		`[null]`:                              `[null]`,
	} {
		equal(t, in, want, string(withoutNulls(json.RawMessage(in), schema)))
	}
}

// An object loses its optional nulls and nothing else. Anything else stays as it is.
func FuzzWithoutNulls(f *testing.F) {
	f.Add(`{"after":null, "id" : "a", "x":{"after":null}}`)
	f.Add(`{"id":1e999,"after":"m","after":null}`)
	schema, err := inputSchema[waitArgs]()
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, in string) {
		out := withoutNulls(json.RawMessage(in), schema)
		var want, got map[string]json.RawMessage
		if json.Unmarshal([]byte(in), &want) != nil {
			equal(t, "what is no object", in, string(out))
			return
		}
		if want == nil {
			equal(t, "null", "", string(out))
			return
		}
		must(t, json.Unmarshal(out, &got))
		if string(want["after"]) == "null" { // a repeated key may then show its other value
			delete(want, "after")
			maps.DeleteFunc(got, func(key string, value json.RawMessage) bool { return key == "after" && string(value) != "null" })
		}
		if !reflect.DeepEqual(want, got) {
			t.Errorf("%q became %q", in, out)
		}
	})
}
