package main

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// withoutNulls leaves out the optional arguments that are null, as many models
// write those that they do not use. It mends nothing else: the gate must still
// see a key that is repeated or unknown, and JSON that is not valid.
func withoutNulls(arguments json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	d := json.NewDecoder(bytes.NewReader(arguments))
	switch first, err := d.Token(); {
	case err != nil || !json.Valid(arguments):
		return arguments
	case first == nil:
		return nil
	case first != json.Delim('{'):
		return arguments
	}
	var kept [][]byte
	for d.More() {
		start := d.InputOffset()
		token, err := d.Token()
		var value json.RawMessage
		if err != nil || d.Decode(&value) != nil {
			return arguments
		}
		key, _ := token.(string)
		optional := schema.Properties[key] != nil && !slices.Contains(schema.Required, key)
		if !optional || string(value) != "null" {
			kept = append(kept, bytes.TrimLeft(arguments[start:d.InputOffset()], ", \t\r\n"))
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(kept, []byte(",")), []byte("}"))
}
