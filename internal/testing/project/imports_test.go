package project

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	module = "github.com/sendproof/sendproof"
	root   = "../../.."

	sqlite = "modernc.org/sqlite"
	text   = "golang.org/x/text"

	dbus       = "github.com/godbus/dbus/v5"
	purego     = "github.com/ebitengine/purego"
	plist      = "howett.net/plist"
	mcp        = "github.com/modelcontextprotocol/go-sdk"
	jsonschema = "github.com/google/jsonschema-go"

	goCmp        = "github.com/google/go-cmp"
	phonenumbers = "github.com/nyaruka/phonenumbers"
)

// A rule is what a package may import, itself or through internal packages.
type rule struct {
	packages []string // of this module or a further one, and exceptions to pure
	pure     bool     // no SQLite, and nothing with which to do I/O
}

var rules = map[string]rule{
	"handle":              {pure: true},
	"confirm":             {[]string{"handle"}, true},
	"confirm/applescript": {packages: []string{"confirm", "handle"}},
	"confirm/outbox":      {packages: []string{"confirm", "handle", "receipt"}},
	"confirm/approval":    {packages: []string{"confirm", "handle", "receipt"}},
	"reader":              {packages: []string{"confirm", "handle", plist}},
	"reader/contacts":     {packages: []string{"confirm", "handle", "reader", plist}},
	"reader/messagestest": {packages: []string{"confirm", "handle", plist}},
	"confirm/sendtool":    {packages: []string{"confirm", "confirm/approval", "confirm/outbox", "handle", "receipt"}},
	"reader/window":       {[]string{"os"}, true}, // for the host's own pid
	"receipt":             {},

	"reader/window/atspi":      {packages: []string{"reader/window", dbus}},
	"reader/window/macos":      {packages: []string{"reader/window", purego, plist}},
	"reader/window/windowtest": {[]string{"reader/window"}, true},
}

var impure = []string{"database/sql", "net", "net/http", "os", "os/exec", "syscall", sqlite}

func goTool(t *testing.T, args ...string) []byte {
	t.Helper()
	return goToolIn(t, root, args...)
}

func goToolIn(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return out
}

func within(path, parent string) bool { return path == parent || strings.HasPrefix(path, parent+"/") }

func isInternal(pkg string) bool { return slices.Contains(strings.Split(pkg, "/"), "internal") }

// A graph has each package's imports. Those of this module go by their folder.
type graph map[string][]string

func load(t *testing.T) graph {
	g := graph{}
	for list := json.NewDecoder(bytes.NewReader(goTool(t, "list", "-json=ImportPath,Imports", "./..."))); list.More(); {
		var p struct {
			ImportPath string
			Imports    []string
		}
		if err := list.Decode(&p); err != nil {
			t.Fatal(err)
		}
		for i := range p.Imports {
			p.Imports[i] = strings.TrimPrefix(p.Imports[i], module+"/")
		}
		g[strings.TrimPrefix(p.ImportPath, module+"/")] = p.Imports
	}
	return g
}

// imports looks through internal packages, so that they are no way around a rule.
func (g graph) imports(pkg string) (all []string) {
	for _, path := range g[pkg] {
		if _, ours := g[path]; ours && isInternal(path) {
			all = append(all, g.imports(path)...)
		} else {
			all = append(all, path)
		}
	}
	return all
}

func TestImports(t *testing.T) {
	g := load(t)
	for pkg := range g {
		if _, ruled := rules[pkg]; !ruled && !isInternal(pkg) && !within(pkg, "examples") {
			t.Errorf("%s is public and has no rule", pkg)
		}
	}
	for pkg, rule := range rules {
		if g[pkg] == nil {
			t.Errorf("there is no package %s", pkg)
		}
		for _, path := range g.imports(pkg) {
			_, ours := g[path]
			host, _, _ := strings.Cut(path, "/")
			switch {
			case slices.Contains(rule.packages, path):
			case ours,
				rule.pure && slices.Contains(impure, path),
				strings.Contains(host, ".") && !within(path, sqlite) && !within(path, text):
				t.Errorf("%s imports %s", pkg, path)
			}
		}
	}
}

func TestRequirements(t *testing.T) {
	var file struct {
		Require []struct {
			Path     string
			Indirect bool
		}
	}
	if err := json.Unmarshal(goTool(t, "mod", "edit", "-json"), &file); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range file.Require {
		if !r.Indirect {
			got = append(got, r.Path)
		}
	}
	want := []string{purego, dbus, goCmp, jsonschema, mcp, phonenumbers, text, plist, sqlite}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the requirements (-want +got):\n%s", diff)
	}
}
