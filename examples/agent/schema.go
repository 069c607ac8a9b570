package main

import (
	"errors"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sendproof/sendproof/confirm"
)

func inputSchema[Args any]() (*jsonschema.Schema, error) {
	return jsonschema.For[Args](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		// The default allows null too, and some models' APIs refuse a list of types.
		reflect.TypeFor[[]string](): {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
	}})
}

// outputSchema admits a refusal as well as Out, because clients check the
// structured output of errors too.
func outputSchema[Out reply]() (*jsonschema.Schema, error) {
	o := &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[confirm.Status](): {Type: "string", Enum: []any{
			confirm.Delivered, confirm.Sent, confirm.NotDelivered, confirm.Unconfirmed, confirm.Cancelled, confirm.NotSent,
		}},
	}}
	done, doneErr := jsonschema.For[Out](o)
	refused, refusedErr := jsonschema.For[refusal](o)
	return &jsonschema.Schema{Type: "object", AnyOf: []*jsonschema.Schema{done, refused}}, errors.Join(doneErr, refusedErr)
}
