// Package desktoptest gives a test a Linux desktop of its own: a virtual
// display, a session bus, an accessibility bus, and real apps on them.
//
// Nothing of the caller's environment but PATH reaches them, so a test cannot
// touch the person's own display or bus. All of it ends with the test.
package desktoptest

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/sendproof/sendproof/internal/testing/installed"
)

// patience is how long anything may take to start or end, on a busy machine.
const patience = 30 * time.Second

// The session bus lists no services, so an app cannot make it start any.
const busConfig = `<busconfig>
  <type>session</type>
  <listen>unix:tmpdir=DIR</listen>
  <auth>EXTERNAL</auth>
  <policy context="default">
    <allow send_destination="*"/>
    <allow receive_sender="*"/>
    <allow own="*"/>
  </policy>
</busconfig>`

// A Desktop is a private display with its buses. Its methods, and those of its
// apps, fail the test that started it, and must be called from that test.
type Desktop struct {
	t       testing.TB
	dir     string
	env     []string
	address string
	a11y    *dbus.Conn
}

// Start starts a Desktop. It skips the test, and says what to install, on a
// system that lacks the programs for one.
func Start(t testing.TB) *Desktop {
	t.Helper()
	if runtime.GOOS != "linux" {
		installed.Missing(t, "Linux")
	}
	xvfb, daemon := find(t, "Xvfb"), find(t, "dbus-daemon")
	launcher, registry := find(t, "at-spi-bus-launcher"), find(t, "at-spi2-registryd")

	dir, err := os.MkdirTemp("", "desktop") //nolint:usetesting // t.TempDir can be too long for a socket's path
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	d := &Desktop{t: t, dir: dir, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "XDG_RUNTIME_DIR=" + dir,
		"LANG=C.UTF-8", "GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local", "GSK_RENDERER=cairo",
	}}

	display := d.serve(xvfb, "-displayfd", "3", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset")
	d.env = append(d.env, "DISPLAY=:"+display)

	config := filepath.Join(dir, "bus.conf")
	check(t, os.WriteFile(config, []byte(strings.Replace(busConfig, "DIR", dbus.EscapeBusAddressValue(dir), 1)), 0o600))
	d.address = d.serve(daemon, "--nofork", "--config-file="+config, "--print-address=3")
	d.env = append(d.env, "DBUS_SESSION_BUS_ADDRESS="+d.address)
	session := d.connect(d.address)

	d.own(session, "org.a11y.Bus", launcher, "--launch-immediately")
	var a11yAddress string
	check(t, ask(session.Object("org.a11y.Bus", "/org/a11y/bus"), "org.a11y.Bus.GetAddress", &a11yAddress))
	d.a11y = d.connect(a11yAddress)
	d.own(d.a11y, registryName, registry) // the bus would start it too, but as nobody's child
	return d
}

// Env returns the whole environment for a process that is to use the Desktop.
func (d *Desktop) Env() []string { return slices.Clone(d.env) }

// BusAddress returns the address of the session bus.
func (d *Desktop) BusAddress() string { return d.address }

// serve starts a server that writes its address to descriptor 3 once it is ready.
func (d *Desktop) serve(path string, args ...string) string {
	d.t.Helper()
	r, w, err := os.Pipe()
	check(d.t, err)
	defer r.Close()
	p := d.start(path, args, w)
	check(d.t, w.Close())
	check(d.t, r.SetReadDeadline(time.Now().Add(patience)))
	line, err := bufio.NewReader(r).ReadString('\n')
	if err != nil {
		p.fatalf("gave no address: %v", err)
	}
	return strings.TrimSpace(line)
}

// own starts a service, and waits until it has its name on the bus.
func (d *Desktop) own(bus *dbus.Conn, name, path string, args ...string) {
	d.t.Helper()
	d.start(path, args).await("take its name", func() (owned bool) {
		return ask(bus.BusObject(), "org.freedesktop.DBus.NameHasOwner", &owned, name) == nil && owned
	})
}

func (d *Desktop) connect(address string) *dbus.Conn {
	d.t.Helper()
	conn, err := dbus.Connect(address)
	check(d.t, err)
	d.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func ask(o dbus.BusObject, method string, reply any, args ...any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return o.CallWithContext(ctx, method, dbus.FlagNoAutoStart, args...).Store(reply)
}

// find looks for a program on PATH and where distributions keep AT-SPI's own.
func find(t testing.TB, program string) string {
	t.Helper()
	for _, dir := range []string{"", "/usr/libexec", "/usr/lib", "/usr/lib/at-spi2-core"} {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path
		}
	}
	installed.Missing(t, program)
	return ""
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
