// Package child runs part of a test in a process of its own, so that the test
// can race it against others or kill it. The child is the test binary again:
//
//	func TestMain(m *testing.M) { child.Main(m, child.Roles{"writer": write}) }
//
//	p := child.Start(t, "writer", path)
//	p.Await("ready")
//	p.Kill()
package child

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const roleVariable = "SENDPROOF_CHILD_ROLE"

// Roles are what a child can be started as, by name. A role reports to its
// parent by printing lines.
type Roles map[string]func(args []string) error

// Main runs the tests or, in a child, its role. Call it from TestMain.
func Main(m *testing.M, roles Roles) {
	name, isChild := os.LookupEnv(roleVariable)
	if !isChild {
		os.Exit(m.Run())
	}
	err := fmt.Errorf("TestMain has no role %q", name)
	if role := roles[name]; role != nil {
		err = role(os.Args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Pause, in a child, prints line and then waits for [Process.Resume] or
// [Process.Kill]. If the parent has gone, the child exits.
func Pause(line string) {
	fmt.Println(line)
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		os.Exit(1)
	}
}

// A Process is a running child. Its methods fail the test, so call them from the
// test's goroutine.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	stdin  io.Writer
	stdout *bufio.Reader
	stderr strings.Builder
}

// Start starts a child in the named role. It is killed when the test ends.
func Start(t testing.TB, role string, args ...string) *Process {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("start a child as %s: %v", role, err)
		}
	}
	binary, err := os.Executable()
	must(err)
	p := &Process{t: t, cmd: exec.Command(binary, args...)}
	// The race detector would otherwise sleep for a second at each exit.
	p.cmd.Env = append(os.Environ(), roleVariable+"="+role, "GORACE=atexit_sleep_ms=0 "+os.Getenv("GORACE"))
	p.cmd.Stderr = &p.stderr
	p.stdin, err = p.cmd.StdinPipe()
	must(err)
	stdout, err := p.cmd.StdoutPipe()
	must(err)
	p.stdout = bufio.NewReader(stdout)
	must(p.cmd.Start())
	t.Cleanup(func() {
		// Both fail harmlessly for a child that has been waited for.
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
	})
	return p
}

// Await skips the child's lines up to one that starts with prefix, and returns
// the rest of that line.
func (p *Process) Await(prefix string) string {
	p.t.Helper()
	for {
		line, ok := p.line()
		if !ok {
			err := p.cmd.Wait()
			p.t.Fatalf("the child ended (%v) before it printed %q\n%s", err, prefix, &p.stderr)
		}
		if rest, found := strings.CutPrefix(line, prefix); found {
			return rest
		}
	}
}

// Resume ends one [Pause].
func (p *Process) Resume() {
	p.t.Helper()
	if _, err := p.stdin.Write([]byte{'\n'}); err != nil {
		p.t.Fatalf("resume the child: %v", err)
	}
}

// Kill ends the child with SIGKILL, or what the system has in its place, and
// returns its unread lines. The child must not have failed by itself.
func (p *Process) Kill() []string {
	p.t.Helper()
	_ = p.cmd.Process.Kill() // it may have finished
	lines, err := p.finish()
	if p.stderr.Len() > 0 {
		p.t.Fatalf("the child failed before it was killed (%v)\n%s", err, &p.stderr)
	}
	return lines
}

// Wait waits for the child to succeed, and returns its unread lines.
func (p *Process) Wait() []string {
	p.t.Helper()
	lines, err := p.finish()
	if err != nil {
		p.t.Fatalf("the child failed: %v\n%s", err, &p.stderr)
	}
	return lines
}

func (p *Process) finish() (lines []string, err error) {
	for line, ok := p.line(); ok; line, ok = p.line() {
		lines = append(lines, line)
	}
	return lines, p.cmd.Wait()
}

// line returns the next whole line: one that a kill cut short is dropped.
func (p *Process) line() (string, bool) {
	line, err := p.stdout.ReadString('\n')
	return strings.TrimSuffix(line, "\n"), err == nil
}
