package desktoptest

import (
	_ "embed"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// ChatPage has a sidebar of 30 channels, 300 messages that are scrolled to the
// end, and a composer.
//
//go:embed testdata/chat.html
var ChatPage string

//go:embed testdata/login.ui
var loginForm string

// File writes a file for an app to open, and returns its path.
func (d *Desktop) File(name, content string) string {
	d.t.Helper()
	path := filepath.Join(d.dir, name)
	check(d.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// LaunchQt is Launch for a Qt app, which may join the bus only when it is told to.
func (d *Desktop) LaunchQt(program string, args ...string) *App {
	d.t.Helper()
	return d.Launch("env", append([]string{"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", find(d.t, program)}, args...)...)
}

// LaunchLoginForm shows a GTK 4 window in which each kind of field that can hide
// its text holds "hunter2". The app is gtk4-builder-tool.
func (d *Desktop) LaunchLoginForm() *App {
	d.t.Helper()
	return d.Launch("gtk4-builder-tool", "preview", d.File("login.ui", loginForm))
}

// Browse shows a page in Chromium, which can reach no host. The page may still
// be loading when it returns.
func (d *Desktop) Browse(html string) *App {
	d.t.Helper()
	args := []string{
		"ACCESSIBILITY_ENABLED=1", "TMPDIR=" + d.dir, find(d.t, "chromium"),
		"--user-data-dir=" + filepath.Join(d.dir, "chromium"), "--window-size=1200,900", "--password-store=basic",
		"--no-first-run", "--disable-gpu", "--disable-quic", "--disable-sync", "--disable-component-update",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--test-type", // or a banner about these flags would move the page
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // as root it does not start otherwise
	}
	return d.Launch("env", append(args, "file://"+d.File("page.html", html))...)
}

// Await polls for something that an app does in its own time.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(4 * patience); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s did not come", what)
		}
	}
}
