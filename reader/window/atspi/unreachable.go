package atspi

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sendproof/sendproof/reader/window"
)

const joinRemedy = "it has not joined the accessibility bus: ask the person to start it again with ACCESSIBILITY_ENABLED=1 " +
	"if it is Chromium or Electron, with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 if it is Qt, and otherwise to turn on the desktop's accessibility"

// Unreachable lists the processes that have not joined the accessibility bus,
// apart from those of other desktops, which it tells by the
// DBUS_SESSION_BUS_ADDRESS in their environment. It makes the Source a
// [window.Diagnoser].
func (s *Source) Unreachable(ctx context.Context) (apps []window.App, remedy string, err error) {
	roots, err := s.roots(ctx)
	if err != nil {
		return nil, "", err
	}
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if ctx.Err() != nil {
			return nil, "", ctx.Err()
		}
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || slices.ContainsFunc(roots, func(r root) bool { return r.pid == pid }) {
			continue
		}
		if environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); mayUseBus(string(environment), s.sessionBus) {
			apps = append(apps, identify(pid))
		}
	}
	return apps, joinRemedy, err
}

// mayUseBus reports whether a process's environment leaves it possible that
// the process belongs to a session. One that names no bus does, since Chromium
// overwrites its own. An empty one is another user's, or the kernel's.
func mayUseBus(environment, sessionBus string) bool {
	socket := func(address string) string {
		socket, _, _ := strings.Cut(address, ",")
		return socket
	}
	for variable := range strings.SplitSeq(environment, "\x00") {
		if address, ok := strings.CutPrefix(variable, "DBUS_SESSION_BUS_ADDRESS="); ok {
			return socket(address) == socket(sessionBus)
		}
	}
	return environment != ""
}
