package macos

import (
	"context"
	"time"
)

// focusWait leaves most of a Reader's 0.25 s for the rest of the list of apps.
const focusWait = 100 * time.Millisecond

// A front is what two witnesses say of the app that has the keyboard. Each is 0
// if it does not tell, and either can be wrong: an active app may have no window,
// and for a Chromium app the system is reported to name none, or the one before.
type front struct {
	focused     int32 // by the accessibility system
	windowOwner int32 // of the front window
}

// has reports whether a process counts as the frontmost. While a password is
// being typed, every process that could be does.
func (f front) has(pid int32, secureInput bool) bool {
	switch {
	case secureInput:
		return f.focused == 0 || pid == f.focused || pid == f.windowOwner
	case f.focused != 0:
		return pid == f.focused
	}
	return pid == f.windowOwner
}

// focusedApp returns 0 unless the system names an app in time. A timeout on the
// system-wide element would hold for the whole process, the host's own calls
// too. So the call has none, and is left to end by itself.
func (s *system) focusedApp(ctx context.Context) int32 {
	answer := make(chan int32, 1)
	go func() { answer <- s.askFocusedApp() }()
	select {
	case pid := <-answer:
		return pid
	case <-time.After(focusWait):
	case <-ctx.Done():
	}
	return 0
}

func (s *system) askFocusedApp() (pid int32) {
	systemWide := s.newSystemWide()
	defer s.drop(systemWide)
	var app ref
	if s.copyValue(systemWide, s.name("AXFocusedApplication"), &app) != axSuccess {
		return 0
	}
	defer s.drop(app)
	if !s.is(app, s.elementType) || s.pidOf(app, &pid) != axSuccess {
		return 0
	}
	return pid
}
