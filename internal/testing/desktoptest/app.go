package desktoptest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/godbus/dbus/v5"
)

const (
	registryName = "org.a11y.atspi.Registry"
	rootPath     = "/org/a11y/atspi/accessible/root"
	stateShowing = 1 << 25
)

// An App is a program that runs on a Desktop.
type App struct {
	PID int

	desktop *Desktop
	process *process
}

// Launch starts a program, such as zenity, and waits until it shows a window.
// It skips the test if the program is not installed.
func (d *Desktop) Launch(program string, args ...string) *App {
	d.t.Helper()
	a := d.Run(program, args...)
	a.process.await("show a window", a.showsWindow)
	return a
}

// Run is Launch without the wait, for a program that will not join the bus.
func (d *Desktop) Run(program string, args ...string) *App {
	d.t.Helper()
	p := d.start(find(d.t, program), args)
	return &App{PID: p.cmd.Process.Pid, desktop: d, process: p}
}

// Alias copies a program under another name, and returns the path to launch.
// With it zenity can stand in for an app that is known by its executable.
func (d *Desktop) Alias(program, name string) string {
	d.t.Helper()
	executable, err := os.ReadFile(find(d.t, program))
	check(d.t, err)
	path := filepath.Join(d.dir, name)
	// A process forked meanwhile would hold the copy open, and it could not run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	check(d.t, os.WriteFile(path, executable, 0o700))
	return path
}

// Freeze stops the app with SIGSTOP, so that it answers nothing.
func (a *App) Freeze() {
	a.desktop.t.Helper()
	a.process.signal(suspend)
	a.process.await("stop", func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", a.PID))
		return bytes.Contains(status, []byte("\nState:\tT"))
	})
}

// Thaw lets a frozen app go on.
func (a *App) Thaw() { a.process.signal(resume) }

// Running reports whether the app has not ended.
func (a *App) Running() bool { return a.process.running() }

// End ends the app, frozen or not. The end of the test does so too.
func (a *App) End() { a.process.end() }

type reference struct {
	Name string
	Path dbus.ObjectPath
}

func (a *App) showsWindow() bool {
	bus := a.desktop.a11y
	children := func(r reference) (refs []reference) {
		_ = ask(bus.Object(r.Name, r.Path), "org.a11y.atspi.Accessible.GetChildren", &refs) // none yet
		return refs
	}
	showing := func(r reference) bool {
		var state []uint32
		err := ask(bus.Object(r.Name, r.Path), "org.a11y.atspi.Accessible.GetState", &state)
		return err == nil && len(state) > 0 && state[0]&stateShowing != 0
	}
	return slices.ContainsFunc(children(reference{registryName, rootPath}), func(app reference) bool {
		var pid uint32
		err := ask(bus.BusObject(), "org.freedesktop.DBus.GetConnectionUnixProcessID", &pid, app.Name)
		return err == nil && int(pid) == a.PID && slices.ContainsFunc(children(app), showing)
	})
}
