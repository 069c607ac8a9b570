package approval

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// An inputChecker has the JSON keys of each struct in a tool's input. It refuses
// what encoding/json lets pass: missing keys, keys in another case, and nulls
// and surplus elements that would be dropped.
type inputChecker map[reflect.Type]map[string]key

type key struct {
	typ                 reflect.Type
	optional, mayBeNull bool
}

// allowNull lets each optional key be null, which leaves its field zero.
func (c inputChecker) allowNull() {
	for _, keys := range c {
		for name, k := range keys {
			k.mayBeNull = k.optional
			keys[name] = k
		}
	}
}

// add learns the structs in t.
func (c inputChecker) add(t reflect.Type) error {
	if _, known := c[t]; known || decodesItself(t) {
		return nil
	}
	c[t] = map[string]key{}
	switch t.Kind() {
	case reflect.Struct:
		return c.addKeys(c[t], t, nil)
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return c.add(t.Elem())
	}
	return nil
}

// addKeys adds the fields of t, which is embedded in the structs of outer.
func (c inputChecker) addKeys(keys map[string]key, t reflect.Type, outer []reflect.Type) error {
	if slices.Contains(outer, t) {
		return fmt.Errorf("%s embeds itself: name that field", t)
	}
	for f := range t.Fields() {
		tag := strings.Split(f.Tag.Get("json"), ",")
		name, options := cmp.Or(tag[0], f.Name), tag[1:]
		embedsStruct := f.Anonymous && pointee(f.Type).Kind() == reflect.Struct
		var err error
		switch _, taken := keys[name]; {
		case f.Tag.Get("json") == "-", !f.IsExported() && !embedsStruct:
		case embedsStruct && tag[0] == "":
			err = c.addKeys(keys, pointee(f.Type), append(outer, t))
		case taken:
			err = fmt.Errorf("two fields have the key %q: rename one", name)
		default:
			keys[name] = key{typ: f.Type, optional: slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")}
			err = c.add(f.Type)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// check takes valid JSON without repeated keys. Its errors name only keys of
// the tool's struct, since any other could be a person's text.
func (c inputChecker) check(t reflect.Type, input []byte) error {
	d := json.NewDecoder(bytes.NewReader(input))
	d.UseNumber()
	var value any
	if err := d.Decode(&value); err != nil {
		return err
	}
	return c.checkValue(t, value, "input")
}

func (c inputChecker) checkValue(t reflect.Type, value any, path string) error {
	switch kind := t.Kind(); {
	case decodesItself(t):
		return nil
	case value == nil && !slices.Contains(nullable, kind):
		return refusal(ErrInvalidToolInput, "%s is null", path)
	case kind == reflect.Pointer && value != nil:
		return c.checkValue(t.Elem(), value, path)
	}
	// A value of the wrong type is left for the decoder to refuse.
	var elements []any
	switch value := value.(type) {
	case map[string]any:
		if t.Kind() == reflect.Struct {
			return c.checkStruct(c[t], value, path)
		} else if t.Kind() == reflect.Map {
			elements = slices.Collect(maps.Values(value))
		}
	case []any:
		if t.Kind() == reflect.Array && t.Len() != len(value) {
			return refusal(ErrInvalidToolInput, "%s must have %d elements", path, t.Len())
		} else if t.Kind() == reflect.Array || t.Kind() == reflect.Slice {
			elements = value
		}
	}
	path += "[]"
	for _, element := range elements {
		if err := c.checkValue(t.Elem(), element, path); err != nil {
			return err
		}
	}
	return nil
}

var nullable = []reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface}

func (c inputChecker) checkStruct(keys map[string]key, object map[string]any, path string) error {
	names := slices.Sorted(maps.Keys(keys))
	for name := range object {
		if _, known := keys[name]; !known {
			return refusal(ErrInvalidToolInput, "%s has a key that is not one of %q", path, names)
		}
	}
	for _, name := range names {
		if value, given := object[name]; given && (value != nil || !keys[name].mayBeNull) {
			if err := c.checkValue(keys[name].typ, value, path+"."+name); err != nil {
				return err
			}
		} else if !keys[name].optional {
			return refusal(ErrInvalidToolInput, "%s.%s is missing", path, name)
		}
	}
	return nil
}

// decode fills in, which points to the tool's struct.
func (c inputChecker) decode(input []byte, in any) error {
	d := json.NewDecoder(bytes.NewReader(input))
	d.DisallowUnknownFields() // such as a tag's name that encoding/json does not take
	err := d.Decode(in)
	// The decoder's own words can quote the input.
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return refusal(ErrInvalidToolInput, "%s has the wrong type", c.pathOf(e.Field))
	} else if err != nil {
		return refusal(ErrInvalidToolInput, "input has a value that its field does not take")
	}
	return nil
}

// pathOf returns the keys in the path that the decoder gives for a field. That
// also has the Go names of embedded structs, which mean nothing to the caller.
func (c inputChecker) pathOf(field string) string {
	path := []string{"input"}
	for name := range strings.SplitSeq(field, ".") {
		for _, keys := range c {
			if _, isKey := keys[name]; isKey {
				path = append(path, name)
				break
			}
		}
	}
	return strings.Join(path, ".")
}

func decodesItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
