package stdio

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestScreen(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	refusalOf := func(id string) string {
		return `{"jsonrpc":"2.0","id":` + id + `,"error":{"code":-32600,"message":"` + refusal + `"}}` + "\n"
	}
	const next = `{"id":2,"method":"ping"}` + "\n"
	atTheLimit := `{"id":1,"method":"m","params":` + nested(maxDepth-1) + "}"
	inAString := `{"id":1,"method":"m","params":{"text":"\"` + nested(2000) + `"}}`
	for name, tc := range map[string]struct{ line, toServer, toClient string }{
		"at the limit":           {line: atTheLimit, toServer: atTheLimit + "\n"},
		"brackets in a string":   {line: inAString, toServer: inAString + "\n"},
		"too deep":               {line: `{"id":1,"method":"m","params":` + nested(maxDepth) + "}", toClient: refusalOf("1")},
		"too long, with id last": {line: `{"method":"m","params":{"id":9,"a":"` + strings.Repeat("}", maxBytes) + `\\"},"id":"x"}`, toClient: refusalOf(`"x"`)},
		"a response":             {line: `{"id":1,"result":` + nested(20000) + "}", toServer: refusalOf("1")},
		"a notification":         {line: `{"method":"m","params":` + nested(20000) + "}"},
		"no JSON":                {line: strings.Repeat("[", 2000), toClient: refusalOf("null")},
	} {
		var server, client strings.Builder
		err := screen(strings.NewReader(tc.line+"\n"+next), &server, &client)
		if !errors.Is(err, io.EOF) || server.String() != tc.toServer+next || client.String() != tc.toClient {
			t.Errorf("%s: got %v; the server got %.200q, and the client %.200q", name, err, &server, &client)
		}
	}
}
