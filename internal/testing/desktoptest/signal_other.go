//go:build !linux

package desktoptest

import "syscall"

// Start skips the test on these systems. This file lets the test compile.

const terminate, kill, suspend, resume = 0, 0, 0, 0

func ownGroup() *syscall.SysProcAttr   { return nil }
func (*process) signal(syscall.Signal) {}
