package project

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func TestMain(m *testing.M) {
	osascripttest.Main()
	m.Run()
}

var (
	goBlock   = regexp.MustCompile("(?s)```go\n(.*?)```")
	printed   = regexp.MustCompile(`fmt\.Println\(.*\) // (.*)`)
	checkStep = regexp.MustCompile(`(?s)\tresult, err := checker.Send.*?\n}\n`)
	checkLine = regexp.MustCompile(`go (run \./examples/history .*)`)
	argument  = regexp.MustCompile(`"[^"]*"|\S+`)
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readme() string { return string(must(os.ReadFile(filepath.Join(root, "README.md")))) }

func build(t *testing.T, source string) (binary string) {
	t.Helper()
	dir := t.TempDir()
	file, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "host.exe")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	goTool(t, "build", "-o", binary, file)
	return binary
}

// The README's first block is a program, and the others take the place of its
// send. A comment after a Println is what it prints. The last two loop for ever,
// so they are only compiled.
func TestTheREADMEsCodeRuns(t *testing.T) {
	var blocks []string
	for _, match := range goBlock.FindAllStringSubmatch(readme(), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) != 4 {
		t.Fatalf("the README has %d blocks of Go, and this test knows 4", len(blocks))
	}
	hostWith := func(blocks []string) string {
		imports := fmt.Sprintf("import (\n%q\n%q\n", module+"/confirm/outbox", module+"/receipt")
		host := strings.Replace(blocks[0], "import (\n", imports, 1)
		return checkStep.ReplaceAllLiteralString(host, strings.Join(blocks[1:], "")+"}\n")
	}
	build(t, hostWith(blocks))

	for name, source := range map[string]string{"host": blocks[0], "outbox": hostWith([]string{blocks[0], blocks[1], "_ = mark\n"})} {
		t.Run(name, func(t *testing.T) {
			want := ""
			for _, line := range printed.FindAllStringSubmatch(source, -1) {
				want += line[1] + "\n"
			}
			if got := runOnAStandInMac(t, build(t, source)); got != want || want == "" {
				t.Errorf("it printed:\n%s\nand the README says:\n%s", got, want)
			}
		})
	}
}

func runOnAStandInMac(t *testing.T, binary string) string {
	t.Helper()
	home := t.TempDir()
	history := filepath.Join(home, "Library", "Messages")
	if err := os.MkdirAll(history, 0o700); err != nil {
		t.Fatal(err)
	}
	defer must(messagestest.New(history)).Close()
	osascripttest.Install(t).Follow(osascripttest.Plan{History: history, Steps: messagestest.Delivered().Steps})
	cmd := exec.CommandContext(t.Context(), binary)
	cmd.Dir, cmd.Env = home, append(os.Environ(), "HOME="+home)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("it failed: %v", err)
	}
	return string(out)
}

func TestTheREADMEsCheckWorksAsWritten(t *testing.T) {
	var args []string
	for _, arg := range argument.FindAllString(checkLine.FindStringSubmatch(readme())[1], -1) {
		args = append(args, strings.Trim(arg, `"`))
	}
	t.Setenv("TZ", "Asia/Tokyo")
	if got := string(goTool(t, args...)); !strings.HasPrefix(got, "delivered\n") {
		t.Errorf("it printed:\n%s", got)
	}
}
