package atspi

import (
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/sendproof/sendproof/reader/window"
)

const idPrefix = "linux."

// Floor returns the terminals, password managers, prompts and settings of
// Linux desktops. The caller may add its own ids and the person's exclusions.
func Floor() window.Floor {
	var floor window.Floor
	for name := range strings.FieldsSeq(`
		gnome-terminal-server kgx ptyxis konsole xfce4-terminal lxterminal xterm tilix
		alacritty kitty foot wezterm-gui ghostty
		keepassxc seahorse 1password bitwarden
		gcr-prompter pinentry* polkit* gnome-shell gnome-control-center systemsettings`) {
		floor.Refused = append(floor.Refused, idPrefix+name)
	}
	return floor
}

var (
	notInID = regexp.MustCompile(`[^a-z0-9-]`)

	// An interpreter runs any number of programs, so to approve it would be
	// to approve them all. A version may follow its name. Flatpak's proxy is
	// shared likewise: it joins the bus for each sandboxed app, even a refused one.
	shared = regexp.MustCompile(`^(?:(?:python|platform-python|pypy|perl|ruby|node|nodejs|deno|bun|electron|gjs|gjs-console|cjs|cjs-console` +
		`|java|mono|mono-sgen|dotnet|lua|luajit|php|guile|racket|tclsh|wish|qml|qmlscene|sh|bash|dash|zsh)` +
		`(?:-?[0-9][0-9a-z-]*)?|wine(?:64)?(?:-preloader)?|ld-.*|xdg-dbus-proxy|flatpak-dbus-proxy)$`)
)

// identify goes by the executable, because a process chooses its own name.
func identify(pid int) window.App {
	executable, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/exe")
	if err != nil {
		return window.App{PID: pid} // another user's, or guarded against debuggers: no id finds it
	}
	return appOf(pid, executable)
}

func appOf(pid int, executable string) window.App {
	// The kernel adds this once the file is replaced, as by an upgrade.
	name := path.Base(strings.TrimSuffix(executable, " (deleted)"))
	slug := notInID.ReplaceAllString(strings.ToLower(name), "-")
	return window.App{ID: idPrefix + slug, Name: name, PID: pid, Application: !shared.MatchString(slug), OnScreen: true}
}
