package atspi

import (
	"errors"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

func TestIdentity(t *testing.T) {
	for _, tc := range []struct {
		executable, id       string
		application, refused bool
	}{
		{"/usr/bin/zenity", "linux.zenity", true, false},
		{"/opt/My App_2.bin", "linux.my-app-2-bin", true, false},
		{"/usr/bin/KeePassXC (deleted)", "linux.keepassxc", true, true},
		{"/usr/libexec/gnome-terminal-server", "linux.gnome-terminal-server", true, true},
		{"/usr/bin/pinentry-gtk-2", "linux.pinentry-gtk-2", true, true},
		{"/usr/lib/polkit-gnome-authentication-agent-1", "linux.polkit-gnome-authentication-agent-1", true, true},
		{"/usr/bin/python3.11", "linux.python3-11", false, false},
		{"/usr/bin/gjs-console", "linux.gjs-console", false, false},
		{"/usr/lib/ld-linux-x86-64.so.2", "linux.ld-linux-x86-64-so-2", false, false},
		{"/usr/libexec/platform-python3.6", "linux.platform-python3-6", false, false},
		{"/usr/bin/xdg-dbus-proxy", "linux.xdg-dbus-proxy", false, false},
		{"/usr/libexec/flatpak-dbus-proxy", "linux.flatpak-dbus-proxy", false, false},
		{"/usr/bin/shotwell", "linux.shotwell", true, false},
	} {
		app := appOf(1, tc.executable)
		_, err := Floor().Check(app.ID)
		if app.ID != tc.id || app.Application != tc.application || IsShared(app.ID) == tc.application || errors.Is(err, window.ErrRefusedApp) != tc.refused {
			t.Errorf("%s: got %+v and %v, want %+v", tc.executable, app, err, tc)
		}
	}
}

func TestAProcessThatCannotBeInspectedHasNoID(t *testing.T) {
	if got, want := identify(1<<30), (window.App{PID: 1 << 30}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEveryListedAppIsRefused(t *testing.T) {
	floor := Floor()
	// The executables of the packages that provide x-terminal-emulator in Debian 12.
	debian := strings.Fields(`alacritty cool-retro-term deepin-terminal Eterm foot kgx gnome-terminal-server kitty konsole
		lxterminal mate-terminal mlterm pterm qterminal urxvt sakura st stterm terminator terminology termit tilix
		xfce4-terminal xiterm+thai xterm yakuake zutty`)
	for _, entry := range append(debian, floor.Refused...) {
		executable := strings.TrimSuffix(strings.TrimPrefix(entry, idPrefix), "*")
		if _, err := floor.Check(appOf(1, executable).ID); !errors.Is(err, window.ErrRefusedApp) {
			t.Errorf("%s: got %v, want %v", executable, err, window.ErrRefusedApp)
		}
	}
}
