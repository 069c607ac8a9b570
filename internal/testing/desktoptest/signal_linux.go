package desktoptest

import "syscall"

const terminate, kill, suspend, resume = syscall.SIGTERM, syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGCONT

// ownGroup also has the kernel end the process if the test binary dies without
// cleaning up, as it does on a timeout. The accessibility bus then ends because
// its launcher does. A frozen app gets SIGHUP and SIGCONT, as an orphaned group.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: terminate}
}

func (p *process) signal(s syscall.Signal) {
	if p.running() {
		_ = syscall.Kill(-p.cmd.Process.Pid, s) // it can only have just exited
	}
}
