package project

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each package inside the reader, and those of the reader that it may import.
var readerLayers = map[string][]string{
	"reader/internal/fold":  nil,
	"reader/internal/who":   nil,
	"reader/internal/mark":  nil,
	"reader/internal/store": {"reader/internal/fold", "reader/internal/mark"},
	"reader/internal/find":  {"reader/internal/store", "reader/internal/who"},
	"reader/internal/link":  {"reader/internal/find"},
}

func TestEveryReadGoesOneWay(t *testing.T) {
	g := load(t)
	for pkg, imports := range g {
		if !within(pkg, "reader/internal") {
			continue
		}
		for _, path := range imports {
			if within(path, "reader") && !slices.Contains(readerLayers[pkg], path) {
				t.Errorf("%s imports %s", pkg, path)
			}
		}
	}
	for _, pkg := range []string{"reader/internal/fold", "reader/internal/who"} {
		if slices.ContainsFunc(g.imports(pkg), func(path string) bool { return slices.Contains(impure, path) }) {
			t.Errorf("%s is not pure", pkg)
		}
	}
	if slices.Contains(g.imports("reader/internal/store"), "handle") {
		t.Error("the store knows of phone numbers")
	}
}

func TestOnlyTheStoreHasTheReadersSQL(t *testing.T) {
	isSQL := regexp.MustCompile(`"database/sql|\b(SELECT|WHERE|PRAGMA)\b`)
	for _, folder := range []string{"reader", "reader/internal/find"} {
		for _, file := range must(filepath.Glob(filepath.Join(root, folder, "*.go"))) {
			if !strings.HasSuffix(file, "_test.go") && isSQL.Match(must(os.ReadFile(file))) {
				t.Errorf("%s has SQL", file)
			}
		}
	}
}
