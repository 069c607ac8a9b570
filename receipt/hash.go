package receipt

import (
	"bytes"
	"crypto/sha256"
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"unicode/utf8"
)

// A Hash tells a retry from a changed request. [HashOf] makes one, but any
// digest will do that is not zero and stays the same from build to build.
type Hash [32]byte

// HashOf returns the SHA-256 of the request's canonical JSON. The request is
// anything that encoding/json can encode. Pass JSON text as a [json.RawMessage].
//
// Key order, spacing and escapes do not change the hash. Numbers keep their
// digits, so large integers stay apart, and so do 1 and 1.0.
//
// What would let two requests share a hash is refused with [ErrInvalid]: invalid
// UTF-8, a lone surrogate and a repeated key. So is nesting beyond 1,000 levels.
func HashOf(request any) (Hash, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		// The encoder's own words can quote the request.
		if e, ok := errors.AsType[*json.UnsupportedTypeError](err); ok {
			return Hash{}, invalid("the request holds a %s, which JSON cannot: leave it out", e.Type)
		}
		return Hash{}, invalid("the request is not valid JSON: look for bad syntax, NaN, a cycle, too deep nesting or a failing MarshalJSON")
	}
	// The encoder writes U+FFFD for invalid bytes. Only the original value can
	// tell that from a U+FFFD that was meant.
	if bytes.Contains(encoded, []byte(`\ufffd`)) || bytes.Contains(encoded, []byte("\ufffd")) {
		if err := checkStrings(reflect.ValueOf(request), 0); err != nil {
			return Hash{}, err
		}
	}
	text, err := canonical(encoded)
	if err != nil {
		return Hash{}, err
	}
	return sha256.Sum256(text), nil
}

// checkStrings refuses invalid UTF-8 in the parts of v that encoding/json sees.
func checkStrings(v reflect.Value, depth int) error {
	// A level of JSON can be an interface, a pointer and a struct.
	if depth > 4*maxDepth {
		return errTooDeep
	}
	var parts []reflect.Value
	switch text, isText := textOf(v); {
	case isText && !utf8.ValidString(text):
		return errNotUTF8
	case isText:
	case v.Kind() == reflect.Pointer, v.Kind() == reflect.Interface:
		parts = append(parts, v.Elem())
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				parts = append(parts, value)
			}
		}
	case v.Kind() == reflect.Map:
		for key, value := range v.Seq2() {
			parts = append(parts, key, value)
		}
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		if v.Type().Elem().Kind() != reflect.Uint8 {
			for _, value := range v.Seq2() {
				parts = append(parts, value)
			}
		}
	}
	for _, part := range parts {
		if err := checkStrings(part, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// textOf returns the string that v is encoded as, if it is encoded as one.
func textOf(v reflect.Value) (string, bool) {
	if !v.IsValid() || v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		return "", false
	}
	receiver := v
	if v.CanAddr() {
		receiver = v.Addr()
	}
	if receiver.CanInterface() {
		if m, ok := reflect.TypeAssert[encoding.TextMarshaler](receiver); ok {
			text, err := m.MarshalText()
			return string(text), err == nil
		}
	}
	return v.String(), v.Kind() == reflect.String
}
