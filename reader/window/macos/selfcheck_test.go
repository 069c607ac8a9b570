package macos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sendproof/sendproof/reader/window"
)

// runSelfCheck tries each part of the Source on a running app, and writes a line
// for each. The lines hold no text of the app, so they are safe to report. It
// stops at the first part that fails.
func runSelfCheck(ctx context.Context, s *Source, appID string, out io.Writer) error {
	c := &selfCheck{source: s, appID: appID}
	for _, step := range []struct {
		name  string
		check func(context.Context) (string, error)
	}{
		{"strings", c.strings}, {"apps", c.apps}, {"permission", c.permission}, {"window", c.window},
	} {
		found, err := step.check(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		if _, err := fmt.Fprintf(out, "ok %s: %s\n", step.name, found); err != nil {
			return err
		}
	}
	return nil
}

type selfCheck struct {
	source *Source
	appID  string
}

func (c *selfCheck) strings(context.Context) (string, error) {
	const text = "né 👋"
	sys := c.source.sys
	object := sys.newString(0, text, utf8Encoding)
	defer sys.drop(object)
	on, _ := sys.boolean(sys.trueValue)
	if got := sys.text(object); got != text || !on {
		return "", fmt.Errorf("%q came back as %q, and true as %t: report this", text, got, on)
	}
	return "a text and a constant crossed unchanged", nil
}

func (c *selfCheck) apps(ctx context.Context) (string, error) {
	apps, err := c.source.Apps(ctx)
	if err != nil {
		return "", err
	}
	front := slices.IndexFunc(apps, func(a window.App) bool { return a.Frontmost })
	if front < 0 {
		return "", errors.New("no app is in front: open a window, and report this if one is open")
	}
	return fmt.Sprintf("%d own a window, frontmost=%s secure_input=%t", len(apps), apps[front].ID, apps[front].SecureInput), nil
}

func (c *selfCheck) permission(context.Context) (string, error) {
	return "Accessibility is granted", c.source.CheckPermission()
}

func (c *selfCheck) window(ctx context.Context) (string, error) {
	s, err := (&window.Reader{Source: c.source}).Read(ctx, window.Request{AppID: c.appID})
	if err != nil {
		return "", err
	}
	found := fmt.Sprintf("%s elements=%d stop_reason=%s window_id=%d", s.AppID, len(s.Elements), s.Stop, s.WindowID)
	if s.Sparse != "" {
		return "", fmt.Errorf("%s sparse_reason=%s: report this if the window shows more", found, s.Sparse)
	}
	return found, nil
}
