package receipt_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/sendproof/sendproof/receipt"
)

type raw = json.RawMessage

// verbatim is encoded through MarshalText, from a field that reflection skips.
type verbatim struct{ text string }

func (v *verbatim) MarshalText() ([]byte, error) { return []byte(v.text), nil }

// binary is a string that is not text, and encodes itself accordingly.
type binary string

func (b binary) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, []byte(b)), nil }

// wrapped encodes itself through encoding/json.
type wrapped struct {
	Text string
	Loop *wrapped
}

func (w wrapped) MarshalJSON() ([]byte, error) { return json.Marshal(w.Text) }

type embedded struct{ Text string }

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestHashOfIsSHA256OfCanonicalJSON(t *testing.T) {
	var deep any = "\ufffd"
	for range 1000 {
		deep = &struct{ A any }{deep}
	}
	var indirect any = "\ufffd"
	for range 2000 {
		indirect = new(indirect)
	}
	tests := []struct {
		name    string
		request any
		want    string
	}{
		{"nil", nil, `null`},
		{"keys are sorted at every level", raw(`{"b":{"d":1,"c":2},"a":[{"f":true,"e":false}]}`), `{"a":[{"e":false,"f":true}],"b":{"c":2,"d":1}}`},
		{"a struct's fields are sorted", struct{ To, Text string }{"a", "b"}, `{"Text":"b","To":"a"}`},
		{"raw JSON inside a value is sorted", map[string]raw{"x": raw(`{"b":1, "a":2}`)}, `{"x":{"a":2,"b":1}}`},
		{"keys sort by UTF-16 code unit", raw(`{"\ufb33":1,"😀":2,"aa":3,"a":4,"":5}`), "{\"\":5,\"a\":4,\"aa\":3,\"😀\":2,\"\ufb33\":1}"},
		{"arrays keep their order and repeats", raw(`[3,1,1,[],{}]`), `[3,1,1,[],{}]`},
		{"spacing is dropped", raw(" {\n\t\"a\" : [ 1 , null ] }\r\n"), `{"a":[1,null]}`},
		{"needless escapes are undone", raw(`"\u0041\/\u00E9\ud83d\uDE00\u0020"`), `"A/é😀 "`},
		{"HTML and line separators are not escaped", "<&>\u2028\x7f", "\"<&>\u2028\x7f\""},
		{"needed escapes are the shortest", raw(`"\u0022\u005c\u0008\u000c\u000a\u000d\u0009\u0000\u001F"`), `"\"\\\b\f\n\r\t\u0000\u001f"`},
		{"an escaped backslash starts no surrogate", raw(`"\\ud800"`), `"\\ud800"`},
		{"numbers keep their digits", raw(`[9007199254740993,1,1.0,1E+2,-0,1e999]`), `[9007199254740993,1,1.0,1E+2,-0,1e999]`},
		{"a Go integer keeps its digits", uint64(math.MaxUint64), `18446744073709551615`},
		{"accents are not normalised", "e\u0301", "\"e\u0301\""},
		{"bytes are base64", []byte{0xff}, `"/w=="`},
		{"a replacement character that was meant", []any{"\ufffd", raw(`"\ufffd"`), nil, (*time.Time)(nil)}, "[\"\ufffd\",\"\ufffd\",null,null]"},
		{"invalid strings that are not encoded", struct {
			A      string
			B      binary
			Hidden string `json:"-"`
			hidden string
		}{"\ufffd", "\xff", "\xff", "\xff"}, "{\"A\":\"\ufffd\",\"B\":\"ff\"}"},
		{"the longest chain of pointers", indirect, "\"\ufffd\""},
		{"the deepest nesting", raw(nested(1000)), nested(1000)},
		{"the deepest Go value", deep, strings.Repeat(`{"A":`, 1000) + "\"\ufffd\"" + strings.Repeat("}", 1000)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := receipt.HashOf(tt.request)
			if err != nil || got != sha256.Sum256([]byte(tt.want)) {
				t.Errorf("HashOf = %x, %v; want the hash of %s", got, err, tt.want)
			}
		})
	}
}

func TestHashOfRefuses(t *testing.T) {
	cycle := map[string]any{}
	cycle["secret"] = cycle
	loop := &wrapped{Text: "\ufffd"}
	loop.Loop = loop
	tests := []struct {
		name    string
		request any
		want    string
	}{
		{"invalid UTF-8 in raw JSON", raw("\"secret\xff\""), "UTF-8"},
		{"invalid UTF-8 in a string", "secret\xff", "UTF-8"},
		{"invalid UTF-8 in a key", map[string]int{"secret\xff": 1}, "UTF-8"},
		{"invalid UTF-8 deep in a value", map[int]any{1: []any{&[1]embedded{{"secret\xff"}}}}, "UTF-8"},
		{"invalid UTF-8 in an embedded struct", struct{ embedded }{embedded{"\xff"}}, "UTF-8"},
		{"invalid UTF-8 in a quoted field", struct {
			A string `json:",string"`
		}{"\xff"}, "UTF-8"},
		{"invalid UTF-8 from MarshalText", &verbatim{"\xff"}, "UTF-8"},
		{"invalid UTF-8 behind MarshalJSON", wrapped{Text: "\xff"}, "UTF-8"},
		{"a high surrogate at the end", raw(`"secret\ud83d"`), "surrogate"},
		{"a high surrogate before another escape", raw(`"\ud83d\n"`), "surrogate"},
		{"a low surrogate after a pair", raw(`"\ud83d\ude00\ude00"`), "surrogate"},
		{"a reversed pair in a key", raw(`{"\n\ude00\ud83d":1}`), "surrogate"},
		{"a repeated key", raw(`{"secret":1,"b":2,"secret":1}`), "repeats a key"},
		{"a repeated key, escaped and nested", raw(`[{"a":1,"\u0061":2}]`), "repeats a key"},
		{"objects one level too deep", raw(strings.Repeat(`{"a":`, 1001) + "0" + strings.Repeat("}", 1001)), "1000 levels"},
		{"one level too deep", raw(nested(1001)), "1000 levels"},
		{"far too deep", raw(nested(1 << 20)), "deep"},
		{"a cycle", cycle, "cycle"},
		{"a cycle behind MarshalJSON", loop, "deep"},
		{"bad syntax", raw(`{"secret"`), "not valid JSON"},
		{"a second value", raw(`1 2`), "not valid JSON"},
		{"a number that is none", json.Number("secret"), "not valid JSON"},
		{"NaN", math.NaN(), "NaN"},
		{"a channel", make(chan int), "chan int"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := receipt.HashOf(tt.request)
			if !errors.Is(err, receipt.ErrInvalid) || got != (receipt.Hash{}) {
				t.Fatalf("HashOf = %x, %v; want no hash and ErrInvalid", got, err)
			}
			if text := err.Error(); !strings.Contains(text, tt.want) || strings.Contains(text, "secret") {
				t.Errorf("the error is %q; want %q in it, and nothing of the request", text, tt.want)
			}
		})
	}
}

// slowCanonical is the obvious way to write a decoded value in canonical form.
func slowCanonical(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		short := map[rune]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`}
		for _, r := range value {
			long := string(r)
			if r < ' ' {
				long = fmt.Sprintf(`\u%04x`, r)
			}
			parts = append(parts, cmp.Or(short[r], long))
		}
		return `"` + strings.Join(parts, "") + `"`
	case []any:
		for _, element := range value {
			parts = append(parts, slowCanonical(element))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case map[string]any:
		byUnits := func(a, b string) int { return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b))) }
		for _, key := range slices.SortedFunc(maps.Keys(value), byUnits) {
			parts = append(parts, slowCanonical(key)+":"+slowCanonical(value[key]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	return fmt.Sprint(value)
}

func TestHashOfAllocatesNothingForEachElement(t *testing.T) {
	request := raw("[" + strings.Repeat(`0,"a",[],`, 10_000) + "null]")
	if n := testing.AllocsPerRun(1, func() { _, _ = receipt.HashOf(request) }); n > 100 {
		t.Errorf("HashOf made %v allocations", n)
	}
}

// Whatever JSON is accepted has the hash of the value that it decodes to, and
// that is the hash of the slow canonical form.
func FuzzHashOf(f *testing.F) {
	f.Add(`{"b": [1.0, "\u00e9\ud83d\ude00\\"], "a": {"<": null}}`)
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`\ud83d`, `\ude00`, `\\`, `\"`, `\ufffd`, `u`, `é`, `":"`, `","`}
	for range 200 {
		text := `{"":"`
		for range 4 {
			text += pieces[random.IntN(len(pieces))]
		}
		f.Add(text + `"}`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := receipt.HashOf(raw(text))
		if err != nil {
			return
		}
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber()
		var value any
		if err := d.Decode(&value); err != nil {
			t.Fatalf("HashOf accepted %q: %v", text, err)
		}
		if got, err := receipt.HashOf(value); got != want {
			t.Errorf("%q has the hash %x, but its value has %x, %v", text, want, got, err)
		}
		if slow := slowCanonical(value); want != sha256.Sum256([]byte(slow)) {
			t.Errorf("%q does not have the hash of %q", text, slow)
		}
	})
}
