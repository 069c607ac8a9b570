package desktoptest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"
)

// A process leads a process group, which holds whatever it starts.
type process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output bytes.Buffer
	exited chan struct{}
}

func (d *Desktop) start(path string, args []string, files ...*os.File) *process {
	d.t.Helper()
	cmd := exec.Command(path, args...)
	p := &process{t: d.t, cmd: cmd, exited: make(chan struct{})}
	cmd.Env, cmd.Dir, cmd.ExtraFiles = d.env, d.dir, files
	cmd.SysProcAttr = ownGroup()
	// Its children inherit the pipe, so Wait waits for them too.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.output, &p.output, patience
	check(d.t, cmd.Start())

	go func() {
		_ = cmd.Wait() // it ends by a signal
		close(p.exited)
	}()
	d.t.Cleanup(p.end)
	return p
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// end asks first, so that a server removes its sockets.
func (p *process) end() {
	if !p.running() {
		return // and its id may be another's by now
	}
	p.signal(terminate)
	p.signal(resume)
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.signal(kill)
		<-p.exited
	}
}

// await polls, since nothing tells when another process is ready.
func (p *process) await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if !p.running() || time.Now().After(deadline) {
			p.fatalf("did not %s", what)
		}
	}
}

func (p *process) fatalf(format string, args ...any) {
	p.t.Helper()
	p.end() // its output is written until then
	p.t.Fatalf("%s %s; it wrote:\n%s", p.cmd.Path, fmt.Sprintf(format, args...), &p.output)
}
