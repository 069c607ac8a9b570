package desktoptest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/testing/desktoptest"
)

// living returns the processes that have a variable in their environment.
func living(variable string) (commands []string) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		if env, _ := os.ReadFile(dir + "/environ"); bytes.Contains(env, []byte(variable+"\x00")) {
			command, _ := os.ReadFile(dir + "/comm")
			commands = append(commands, strings.TrimSpace(string(command)))
		}
	}
	return commands
}

func TestADesktopIsPrivateAndLeavesNothing(t *testing.T) {
	for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS"} {
		t.Setenv(name, "the person's own")
	}
	var home string
	t.Run("with a frozen app", func(t *testing.T) {
		d := desktoptest.Start(t)
		d.Launch("zenity", "--info").Freeze()
		for _, variable := range d.Env() {
			if strings.Contains(variable, "the person's own") {
				t.Errorf("the desktop inherited %s", variable)
			}
			if strings.HasPrefix(variable, "HOME=") {
				home = variable
			}
		}
		if got := living(home); !slices.Contains(got, "zenity") || !slices.Contains(got, "Xvfb") {
			t.Errorf("the desktop runs %q, want zenity and Xvfb among them", got)
		}
	})
	if home == "" {
		t.Skip("there was no desktop")
	}
	if left := living(home); left != nil {
		t.Errorf("processes were left: %q", left)
	}
	if _, err := os.Stat(strings.TrimPrefix(home, "HOME=")); err == nil {
		t.Error("the desktop's folder was left")
	}
}
