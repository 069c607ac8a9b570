package project

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")
	printed = regexp.MustCompile(`fmt\.Println\(.*\) // (.*)`)
)

// The README's first block is a program, and its second goes on where that
// one's main ends. A comment after a Println is what it prints.
func TestTheREADMEsCodeRuns(t *testing.T) {
	readme, err := os.ReadFile(filepath.Join(root, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := goBlock.FindAllStringSubmatch(string(readme), -1)
	if len(blocks) != 2 {
		t.Fatalf("the README has %d blocks of Go, and this test knows 2", len(blocks))
	}
	host := blocks[0][1]
	imports := fmt.Sprintf("import (\n%q\n%q\n", module+"/confirm/outbox", module+"/receipt")
	withOutbox := strings.NewReplacer("import (\n", imports, "}\n\nfunc check", blocks[1][1]+"}\n\nfunc check").Replace(host)

	for name, source := range map[string]string{"host": host, "outbox": withOutbox} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			file, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "host.exe")
			if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			goTool(t, "build", "-o", binary, file)
			want := ""
			for _, line := range printed.FindAllStringSubmatch(source, -1) {
				want += line[1] + "\n"
			}
			cmd := exec.Command(binary)
			cmd.Env = append(os.Environ(), "TMPDIR="+dir)
			if got, err := cmd.CombinedOutput(); err != nil || string(got) != want || want == "" {
				t.Errorf("it printed (%v):\n%s\nand the README says:\n%s", err, got, want)
			}
		})
	}
}
