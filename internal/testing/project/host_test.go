package project

import (
	"debug/buildinfo"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// The agent and the window sources are in this module, and yet a host gets
// their dependencies only by importing them.
func TestAHostInheritsOnlyWhatItImports(t *testing.T) {
	sources := []string{"reader/window/atspi", "reader/window/macos"}
	allButSources := slices.DeleteFunc(slices.Sorted(maps.Keys(rules)), func(pkg string) bool { return slices.Contains(sources, pkg) })
	for _, tc := range []struct {
		name          string
		imports, want []string
	}{
		{"every package but the window sources", allButSources, []string{sqlite}},
		{"the window sources", sources, []string{dbus, purego}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			goMod, binary := buildHost(t, tc.imports)
			for _, dependency := range []string{sqlite, dbus, purego, mcp, jsonschema, goCmp, phonenumbers} {
				required := strings.Contains(goMod, dependency+" ")
				linked := slices.ContainsFunc(binary.Deps, func(m *debug.Module) bool { return m.Path == dependency })
				if want := slices.Contains(tc.want, dependency); required != want || linked != want {
					t.Errorf("%s is in its go.mod: %t, and in its binary: %t; want %t", dependency, required, linked, want)
				}
			}
		})
	}
}

// buildHost builds a program that imports these packages, in a module of its own.
func buildHost(t *testing.T, imports []string) (goMod string, binary *debug.BuildInfo) {
	t.Helper()
	source := "package main\n"
	for _, pkg := range imports {
		source += fmt.Sprintf("import _ %q\n", module+"/"+pkg)
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		"main.go": source + "func main() {}\n",
		"go.mod":  fmt.Sprintf("module host\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, must(filepath.Abs(root))),
		"go.sum":  string(must(os.ReadFile(filepath.Join(root, "go.sum")))), // so that no checksum is fetched
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	goToolIn(t, dir, "mod", "tidy")
	goToolIn(t, dir, "build", "-buildvcs=false", "-o", "host.exe")
	return string(must(os.ReadFile(filepath.Join(dir, "go.mod")))), must(buildinfo.ReadFile(filepath.Join(dir, "host.exe")))
}
