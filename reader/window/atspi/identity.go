package atspi

import (
	"errors"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/sendproof/sendproof/reader/window"
)

const idPrefix = "linux."

// The terminals include all that provide x-terminal-emulator in Debian 12.
// Each name is an executable's, as it stands in an id. A script such as
// terminator runs as its interpreter, which is refused too. It is listed so
// that the person is not asked about it under its own name.
const (
	terminals = `
		alacritty blackbox-terminal contour cool-retro-term cosmic-term deepin-terminal edex-ui eterm foot footclient
		ghostty gnome-console gnome-terminal* guake hyper io-elementary-terminal kgx kitty koi8rxterm konsole
		lxterm lxterminal mate-terminal* mlterm* pterm ptyxis putty qmlkonsole qterminal rio roxterm rxvt* sakura st stterm
		tabby terminator terminology termit termius* tilda tilix* txiterm urxvt* uxterm warp warp-terminal
		waveterm wezterm* x-terminal-emulator xfce4-terminal* xgterm xiterm* xterm yakuake yeahconsole zutty`
	passwordManagers = `
		1password bitwarden* enpass keepass* kwalletmanager* password-gorilla proton-pass pwsafe qtpass
		revelation seahorse secrets`
	prompts = `
		gcr-prompter gnome-shell kdesu ksshaskpass kwalletd* lxpolkit lxqt-openssh-askpass lxqt-policykit-agent
		lxqt-sudo pinentry* polkit* ssh-askpass*`
	settings = `gnome-control-center systemsettings`
)

// Floor returns the terminals, password managers, prompts and settings of
// Linux desktops. A Reader of this Source refuses them with any Floor. With this
// one, [window.Floor.Check] does too, so the person is not asked in vain. The
// caller may add its own ids and the person's exclusions.
func Floor() window.Floor {
	var floor window.Floor
	for _, names := range []string{terminals, passwordManagers, prompts, settings} {
		for name := range strings.FieldsSeq(names) {
			floor.Refused = append(floor.Refused, idPrefix+name)
		}
	}
	return floor
}

var builtInFloor = Floor()

// IsShared reports whether an id, as [window.Floor.Check] returns it, is that of
// an interpreter or a proxy. A Reader refuses those, so nobody need be asked.
func IsShared(id string) bool {
	name, ok := strings.CutPrefix(id, idPrefix)
	return ok && shared.MatchString(name)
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
	_, err := builtInFloor.Check(idPrefix + slug)
	return window.App{
		ID: idPrefix + slug, Name: name, PID: pid, OnScreen: true,
		Application: !shared.MatchString(slug), Refused: errors.Is(err, window.ErrRefusedApp),
	}
}
