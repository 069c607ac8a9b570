package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTablesAreNotStale(t *testing.T) {
	plans, err := loadPlans()
	if err != nil {
		t.Fatal(err)
	}
	want, err := render(plans)
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../handle/tables.go")
	if err != nil {
		t.Fatal(err)
	}
	// Git may have checked the file out with Windows line endings.
	if diff := cmp.Diff(string(want), strings.ReplaceAll(string(got), "\r\n", "\n")); diff != "" {
		t.Errorf("handle/tables.go is stale: run go generate ./handle (-want +got):\n%s", diff)
	}
}

func TestExpand(t *testing.T) {
	tests := []struct {
		name, pattern string
		want          []string // nil for an error
	}{
		{"a literal", `011`, []string{"011"}},
		{"alternatives", `00|99`, []string{"00", "99"}},
		{"one alternative begins another", `00|001`, []string{"00", "001"}},
		{"a class with two ranges", `0[1-35]`, []string{"01", "02", "03", "05"}},
		{"any digit is x", `01\d`, []string{"01x"}},
		{"an optional group", `(1[12])?00`, []string{"00", "1100", "1200"}},
		{"a counted repeat", `1\d{2}0`, []string{"1xx0"}},
		{"an endless repeat", `0(?:1+)`, nil},
		{"bad syntax", `0(`, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := expand(tt.pattern)
			if (err != nil) != (tt.want == nil) {
				t.Fatalf("expand(%q): error = %v", tt.pattern, err)
			}
			slices.Sort(got)
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("expand(%q) (-want +got):\n%s", tt.pattern, diff)
			}
		})
	}
}
