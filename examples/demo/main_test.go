package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func demo(t *testing.T, asJSON bool) string {
	var out strings.Builder
	if err := run(t.Context(), &out, asJSON); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// After a deliberate change: go run . > testdata/output.txt
func TestOutput(t *testing.T) {
	want, err := os.ReadFile("testdata/output.txt")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), demo(t, false)); diff != "" {
		t.Errorf("output (-want +got):\n%s", diff)
	}
}

func TestJSON(t *testing.T) {
	out := demo(t, true)
	var got []string
	for line := range strings.Lines(out) {
		var v struct {
			Result, Earlier struct {
				Status   string
				Replayed bool
			}
		}
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		got = append(got, fmt.Sprint(v.Result.Status, "/", v.Earlier.Status, "/", v.Result.Replayed))
	}
	want := []string{
		"delivered//false", "//false", "//false", // a name, its reply, and an ambiguous name
		"delivered//false", "sent//false", "not_delivered//false",
		"not_delivered//false", "sent//false", "delivered//false", "delivered//false",
		"sent//false", "delivered//false",
		"unconfirmed//false", "unconfirmed//false", "not_delivered//false",
		"delivered//true",
		"delivered//false", "/delivered/false", "delivered//false",
		"unconfirmed//false", "delivered//false",
		"sent//false", "sent//false", "delivered//false", "delivered//false", "not_delivered//false",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("status/earlier/replayed (-want +got):\n%s", diff)
	}
	if strings.Contains(out, "5550101") || strings.Contains(out, runningLate.To) || strings.Contains(out, runningLate.Text) || strings.Contains(out, "map.png") {
		t.Errorf("an agent is shown the message:\n%s", out)
	}
}
