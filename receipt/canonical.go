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

// canonical rewrites valid JSON as RFC 8785 does, except that numbers stay as
// they are written: the RFC rounds them to 53 bits. Its output is hashed and
// stored, so it must never change.
func canonical(valid []byte) ([]byte, error) {
	// The decoder would turn both of these into U+FFFD.
	if !utf8.Valid(valid) {
		return nil, errNotUTF8
	}
	if hasLoneSurrogate(valid) {
		return nil, errSurrogate
	}
	d := json.NewDecoder(bytes.NewReader(valid))
	d.UseNumber()
	root, err := parse(d, 0)
	if err != nil {
		return nil, err
	}
	return root.appendTo(nil), nil
}

// A node is a JSON value. An array's or object's members are in canonical order.
type node struct {
	key     string     // in an object
	token   json.Token // a scalar, or the opening bracket
	members []node
}

func parse(d *json.Decoder, depth int) (n node, err error) {
	if n.token, err = d.Token(); err != nil {
		return n, err
	}
	bracket, nests := n.token.(json.Delim)
	if !nests {
		return n, nil
	}
	if depth == maxDepth {
		return n, errTooDeep
	}
	for d.More() {
		var key json.Token
		if bracket == '{' {
			if key, err = d.Token(); err != nil {
				return n, err
			}
		}
		member, err := parse(d, depth+1)
		if err != nil {
			return n, err
		}
		member.key, _ = key.(string)
		n.members = append(n.members, member)
	}
	if bracket == '{' {
		slices.SortFunc(n.members, func(a, b node) int {
			return slices.Compare(utf16.Encode([]rune(a.key)), utf16.Encode([]rune(b.key)))
		})
		for i := 1; i < len(n.members); i++ {
			if n.members[i].key == n.members[i-1].key {
				return n, errRepeatedKey
			}
		}
	}
	_, err = d.Token()
	return n, err
}

func (n node) appendTo(b []byte) []byte {
	switch token := n.token.(type) {
	case nil:
		return append(b, "null"...)
	case string:
		return appendString(b, token)
	case json.Delim:
		b = append(b, byte(token))
		for i, member := range n.members {
			if i > 0 {
				b = append(b, ',')
			}
			if token == '{' {
				b = append(appendString(b, member.key), ':')
			}
			b = member.appendTo(b)
		}
		if token == '{' {
			return append(b, '}')
		}
		return append(b, ']')
	default: // a bool or a json.Number
		return fmt.Append(b, token)
	}
}

func appendString(b []byte, s string) []byte {
	const special, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	b = append(b, '"')
	for _, c := range []byte(s) {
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
