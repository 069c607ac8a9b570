package macos

import (
	"context"
	"errors"
)

const (
	electronSwitch = "AXManualAccessibility"
	chromiumSwitch = "AXEnhancedUserInterface"
)

// Switch tells whether an Electron or Chromium app has been asked to show its
// elements. The switch is AXManualAccessibility if the app's bundle holds Electron's
// framework, and AXEnhancedUserInterface if it holds Chromium's.
//
// A request of this Source's counts at once: the app may take 2 s to say so, or
// never, and a Reader turns off only a switch that it finds on.
func (s *Source) Switch(ctx context.Context, pid int) (name string, on bool, err error) {
	app, b, err := s.application(pid)
	if err != nil || b.switchName == "" {
		return "", false, err
	}
	err = app.attribute(ctx, b.switchName, func(value ref) { on, _ = s.sys.boolean(value) })
	s.mu.Lock()
	defer s.mu.Unlock()
	return b.switchName, on || s.switched[pid], optional(err)
}

// SetSwitch is the only call of this package that changes anything in an app.
// Some apps act on it and yet answer [errors.ErrUnsupported].
func (s *Source) SetSwitch(ctx context.Context, pid int, on bool) error {
	value := s.sys.falseValue
	s.mu.Lock()
	delete(s.switched, pid)
	if on {
		s.switched[pid], value = true, s.sys.trueValue
	}
	s.mu.Unlock()

	app, b, err := s.application(pid)
	if err != nil {
		return err
	}
	if b.switchName == "" {
		return errors.ErrUnsupported
	}
	return app.ask(ctx, func(element ref) axError { return s.sys.setValue(element, s.sys.name(b.switchName), value) })
}
