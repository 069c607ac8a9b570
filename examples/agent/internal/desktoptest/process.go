package desktoptest

import (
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
	log    string
	exited chan struct{}
}

func (d *Desktop) start(path string, args []string, files ...*os.File) *process {
	d.t.Helper()
	log, err := os.CreateTemp(d.dir, "log")
	check(d.t, err)
	defer log.Close()

	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Dir, cmd.ExtraFiles = d.env, d.dir, files
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = ownGroup()
	check(d.t, cmd.Start())

	p := &process{t: d.t, cmd: cmd, log: log.Name(), exited: make(chan struct{})}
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
	output, _ := os.ReadFile(p.log) // only to help with the failure
	p.t.Fatalf("%s %s; it wrote:\n%s", p.cmd.Path, fmt.Sprintf(format, args...), output)
}
