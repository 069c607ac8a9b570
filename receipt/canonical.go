package receipt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const maxDepth = 1000

var (
	errNotUTF8     = invalid("the request holds invalid UTF-8: pass bytes that are not text as a []byte")
	errSurrogate   = invalid("the request holds a lone surrogate: escape both halves of the pair")
	errRepeatedKey = invalid("the request repeats a key in one object: keep one of them")
	errTooDeep     = invalid("the request is nested more than %d levels deep: flatten it", maxDepth)
)

// canonical rewrites what json.Marshal returned, which is valid and has no
// spacing, as RFC 8785 does. Numbers alone stay as they are written: the RFC
// rounds them to 53 bits. The result is hashed and stored, so it must never change.
func canonical(marshaled []byte) ([]byte, error) {
	// Decoding a string would turn both of these into U+FFFD.
	if !utf8.Valid(marshaled) {
		return nil, errNotUTF8
	}
	if hasLoneSurrogate(marshaled) {
		return nil, errSurrogate
	}
	w := rewriter{in: marshaled, out: make([]byte, 0, len(marshaled))}
	err := w.value(0)
	return w.out, err
}

// A rewriter moves JSON from in to out. It builds no tree, which for a long
// array of digits would take many times the memory of the text.
type rewriter struct{ in, out, scratch []byte }

// A member is a key with its value, and their place in the output.
type member struct {
	key        []uint16
	start, end int
}

func (w *rewriter) keep(n int) { w.out, w.in = append(w.out, w.in[:n]...), w.in[n:] }

func (w *rewriter) value(depth int) error {
	switch first := w.in[0]; {
	case first == '"':
		_, err := w.text()
		return err
	case first != '[' && first != '{':
		w.literal()
		return nil
	case depth == maxDepth:
		return errTooDeep
	case first == '[':
		return w.list(']', func() error { return w.value(depth + 1) })
	}
	return w.object(depth)
}

// literal moves a number, true, false or null.
func (w *rewriter) literal() {
	end := bytes.IndexAny(w.in, ",]}")
	if end == -1 {
		end = len(w.in)
	}
	w.keep(end)
}

// list moves the brackets and commas, and calls item for what is between them.
func (w *rewriter) list(closing byte, item func() error) error {
	for w.keep(1); w.in[0] != closing; {
		if err := item(); err != nil {
			return err
		}
		if w.in[0] == ',' {
			w.keep(1)
		}
	}
	w.keep(1)
	return nil
}

func (w *rewriter) object(depth int) error {
	var members []member
	err := w.list('}', func() error {
		start := len(w.out)
		key, err := w.text()
		if err == nil {
			w.keep(len(":"))
			err = w.value(depth + 1)
		}
		members = append(members, member{utf16.Encode(bytes.Runes(key)), start, len(w.out)})
		return err
	})
	if err != nil || len(members) == 0 {
		return err
	}
	return w.sort(members)
}

// sort puts the members that were just written into the order of their keys.
func (w *rewriter) sort(members []member) error {
	start := members[0].start
	slices.SortFunc(members, func(a, b member) int { return slices.Compare(a.key, b.key) })
	w.scratch = w.scratch[:0]
	for i, m := range members {
		if i > 0 {
			if slices.Equal(m.key, members[i-1].key) {
				return errRepeatedKey
			}
			w.scratch = append(w.scratch, ',')
		}
		w.scratch = append(w.scratch, w.out[m.start:m.end]...)
	}
	copy(w.out[start:], w.scratch)
	return nil
}

// text moves a string, and returns what it says.
func (w *rewriter) text() ([]byte, error) {
	end, escaped := 1, false
	for ; w.in[end] != '"'; end++ {
		if w.in[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	quoted, says := w.in[:end+1], w.in[1:end]
	if escaped {
		var decoded string
		if err := json.Unmarshal(quoted, &decoded); err != nil {
			return nil, err
		}
		says = []byte(decoded)
	}
	w.out, w.in = appendString(w.out, says), w.in[len(quoted):]
	return says, nil
}

func appendString(b, s []byte) []byte {
	const special, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	b = append(b, '"')
	for _, c := range s {
		if i := strings.IndexByte(special, c); i >= 0 {
			b = append(b, '\\', letters[i])
		} else if c < ' ' {
			b = fmt.Appendf(b, `\u%04x`, c)
		} else {
			b = append(b, c)
		}
	}
	return append(b, '"')
}

// hasLoneSurrogate relies on valid JSON, where every backslash starts a whole escape.
func hasLoneSurrogate(rest []byte) bool {
	for {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			return false
		}
		rest = rest[i:]
		switch first := escapedUnit(rest); {
		case !utf16.IsSurrogate(first):
			rest = rest[len(`\n`):]
		case utf16.DecodeRune(first, escapedUnit(rest[len(`\ud83d`):])) == utf8.RuneError:
			return true
		default:
			rest = rest[len(`\ud83d\ude00`):]
		}
	}
}

// escapedUnit returns the code unit of the \u escape that b starts with, or 0.
func escapedUnit(b []byte) rune {
	digits, ok := bytes.CutPrefix(b, []byte(`\u`))
	if !ok {
		return 0
	}
	unit, _ := strconv.ParseUint(string(digits[:4]), 16, 16)
	return rune(unit)
}
