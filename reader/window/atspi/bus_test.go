package atspi

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"github.com/sendproof/sendproof/internal/testing/desktoptest"
	"github.com/sendproof/sendproof/reader/window"
)

func TestConnectSaysWhatIsMissing(t *testing.T) {
	for name, address := range map[string]string{"no address": "", "no bus": "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(t.TempDir(), "bus"))} {
		if _, err := Connect(t.Context(), address); err == nil || !strings.Contains(err.Error(), "DBUS_SESSION_BUS_ADDRESS") {
			t.Errorf("%s: got %v, want an error that names the variable", name, err)
		}
	}
}

func TestConnectGivesUpOnASilentBus(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "bus")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Skip("this test needs a Unix socket:", err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			cancel()
			<-t.Context().Done()
		}
	}()
	if _, err := Connect(ctx, "unix:path="+dbus.EscapeBusAddressValue(socket)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

// The test process joins the bus as an app, to give answers that GTK does not.
func TestAnOddApp(t *testing.T) {
	t.Parallel()
	d := desktoptest.Start(t)
	s, app := tap(t, d), tap(t, d).bus
	own := func(path dbus.ObjectPath) reference { return reference{app.Names()[0], path} }
	export := func(path dbus.ObjectPath, method string, f any) {
		if err := app.ExportMethodTable(map[string]any{method: f}, path, accessible); err != nil {
			t.Fatal(err)
		}
	}
	failing := func(name string) any {
		return func() (uint32, *dbus.Error) { return 0, dbus.NewError(name, []any{"the app's words"}) }
	}
	export("/terminal", "GetRole", func() (uint32, *dbus.Error) { return 60, nil })
	export("/mistyped", "GetRole", func() (string, *dbus.Error) { return "the app's words", nil })
	export("/failed", "GetRole", failing("org.example.Failed"))
	export("/gone", "GetRole", failing("org.freedesktop.DBus.Error.UnknownObject"))
	export("/roleless", "GetRole", failing("org.freedesktop.DBus.Error.UnknownMethod"))
	export("/denied", "GetRole", failing("org.freedesktop.DBus.Error.AccessDenied"))
	export("/list", "GetChildAtIndex", func(int32) (reference, *dbus.Error) { return registry, nil })
	export(registry.Path, "GetChildren", func() ([]reference, *dbus.Error) {
		return []reference{registry, own("/terminal"), own("/mistyped"), own("/failed"), own("/gone"), own("/roleless"), own("/denied")}, nil
	})
	if err := send(t.Context(), app, registry, "org.a11y.atspi.Socket.Embed", own(registry.Path)).store(new(reference)); err != nil {
		t.Fatal(err)
	}

	nodes, err := s.Windows(t.Context(), os.Getpid())
	if err != nil || len(nodes) != 7 {
		t.Fatalf("got %d nodes and %v, want 7", len(nodes), err)
	}
	if nodes[0] != nil {
		t.Error("an element of another process was not withheld")
	}
	inList := siblings(1, func(int) *node { return &node{bus: s.bus, ref: own("/list"), index: new(int32(0))} })[0]
	if _, _, err := inList.Role(t.Context()); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("another process's element in a long list: got %v, want %v", err, errors.ErrUnsupported)
	}
	role, _, err := nodes[1].Role(t.Context())
	if _, _, valueErr := nodes[1].Value(t.Context(), 300); role != secureField || !errors.Is(valueErr, errors.ErrUnsupported) {
		t.Errorf("a terminal has the role %q (%v) and a value (%v), want a secure field", role, err, valueErr)
	}
	for i, want := range map[int]error{2: errors.ErrUnsupported, 3: errors.ErrUnsupported, 4: window.ErrGone, 5: errors.ErrUnsupported, 6: fs.ErrPermission} {
		_, _, err := nodes[i].Role(t.Context())
		if !errors.Is(err, want) || strings.Contains(err.Error(), "words") {
			t.Errorf("node %d: got %v, want an error without the app's words that is %v", i, err, want)
		}
	}
	if _, err := s.Windows(t.Context(), 1<<30); !errors.Is(err, window.ErrGone) {
		t.Errorf("the windows of no process: got %v, want %v", err, window.ErrGone)
	}
}
