package atspi

import (
	"errors"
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
		{"/usr/bin/shotwell", "linux.shotwell", true, false},
	} {
		app := appOf(1, tc.executable)
		_, err := Floor().Check(app.ID)
		if app.ID != tc.id || app.Application != tc.application || errors.Is(err, window.ErrRefusedApp) != tc.refused {
			t.Errorf("%s: got %+v and %v, want %+v", tc.executable, app, err, tc)
		}
	}
}

func TestAProcessThatCannotBeInspectedHasNoID(t *testing.T) {
	if got, want := identify(1<<30), (window.App{PID: 1 << 30}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
