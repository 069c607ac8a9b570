package macos

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/sendproof/sendproof/reader/window"
)

const (
	// The options of the system's list of windows.
	onScreenOnly   = 1 // from front to back
	withoutDesktop = 16

	normalLayer = 0 // menus, the Dock and banners lie above it

	maxPath    = 4096
	maxWindows = 200
)

// A Source reads the apps of the Mac that it runs on. It is a [window.Switcher],
// and is safe for concurrent use.
type Source struct {
	sys *system

	mu       sync.Mutex
	bundles  map[string]bundle // of the apps that were last listed, by executable
	switched map[int]bool      // the pids whose switch was last set to on
}

// Open loads the system's libraries. It needs no permission, but reading does.
// It returns an error on any system but macOS, and on a macOS that lacks the
// private call by which a remote view is told from an app's own content.
func Open() (*Source, error) { return open(func(l library) string { return string(l) }) }

func open(pathOf func(library) string) (*Source, error) {
	sys, err := load(pathOf)
	if err != nil {
		return nil, err
	}
	return &Source{sys: sys, switched: map[int]bool{}}, nil
}

// CheckPermission returns nil if this program may read other apps. Otherwise its
// error wraps [io/fs.ErrPermission], and says what to grant to which program. It
// shows no prompt, and asks no app anything.
func (s *Source) CheckPermission() error {
	if !s.sys.isTrusted() {
		return errNotTrusted
	}
	return nil
}

// Apps lists the processes that own a window, on screen or not. It asks the
// window server, since AppKit's list stops changing in a program with no run loop.
//
// An app's id and name come from the Info.plist beside its executable. An
// extension, a bare executable or a helper inside another app is no application.
//
// The frontmost app is the one that the system names as focused, or else the
// owner of the front window. While secure input is on, both of these count as
// frontmost, and every app does if the system names none within 0.1 s.
func (s *Source) Apps(ctx context.Context) ([]window.App, error) {
	visible, windowOwner, err := s.sys.windowOwners(onScreenOnly | withoutDesktop)
	if err != nil {
		return nil, err
	}
	all, _, err := s.sys.windowOwners(0)
	if err != nil {
		return nil, err
	}
	front := front{focused: s.sys.focusedApp(ctx), windowOwner: windowOwner}
	secureInput := s.sys.isSecureInput()

	var apps []window.App
	bundles := map[string]bundle{}
	for _, pid := range all {
		if err := ctx.Err(); err != nil {
			s.remember(bundles, false)
			return nil, err
		}
		executable := s.sys.executable(pid)
		b := s.bundleOf(executable)
		bundles[executable] = b
		apps = append(apps, window.App{
			ID: b.id, Name: b.name, PID: int(pid), Application: b.isApplication,
			OnScreen: slices.Contains(visible, pid), Frontmost: front.has(pid, secureInput), SecureInput: secureInput,
		})
	}
	s.remember(bundles, true)
	return apps, nil
}

// bundleOf reads a bundle's files only if its app was not in the last list.
func (s *Source) bundleOf(executable string) bundle {
	s.mu.Lock()
	b, ok := s.bundles[executable]
	s.mu.Unlock()
	if !ok {
		b = readBundle(executable)
	}
	return b
}

// remember keeps the bundles of a list. A list that was cut short adds to the
// last one, so that the next gets further.
func (s *Source) remember(bundles map[string]bundle, complete bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !complete {
		maps.Copy(bundles, s.bundles)
	}
	s.bundles = bundles
}

// windowOwners returns the pids in a list of windows, and the one that owns the
// first normal window.
func (s *system) windowOwners(options uint32) (pids []int32, first int32, err error) {
	list := s.copyWindowList(options, 0)
	if list == 0 {
		return nil, 0, errors.New("macos: there is no window server: run in the person's own login session, and not over ssh")
	}
	defer s.drop(list)
	for _, entry := range s.items(list, math.MaxInt) {
		if !s.is(entry, s.dictionaryType) {
			continue
		}
		owner, ok := s.number(s.dictionaryValue(entry, s.ownerKey))
		pid := int32(owner)
		if ok && !slices.Contains(pids, pid) {
			pids = append(pids, pid)
		}
		if layer, ok := s.number(s.dictionaryValue(entry, s.layerKey)); ok && layer == normalLayer && first == 0 {
			first = pid
		}
	}
	return pids, first, nil
}

// executable returns "" for a process that has ended.
func (s *system) executable(pid int32) string {
	path := make([]byte, maxPath)
	return string(path[:max(0, s.executablePath(pid, &path[0], maxPath))])
}

// application returns the top of a process's tree.
func (s *Source) application(pid int) (*element, bundle, error) {
	if err := s.CheckPermission(); err != nil {
		return nil, bundle{}, err
	}
	id := int32(min(max(pid, 0), math.MaxInt32))
	executable := s.sys.executable(id)
	if executable == "" {
		return nil, bundle{}, window.ErrGone
	}
	return s.sys.own(s.sys.newApplication(id), id, id), s.bundleOf(executable), nil
}

// Windows lists a process's windows on the current Space. Asking a Chromium app
// for them makes it build a basic tree, and no switch undoes that.
//
// A part of a window that another process draws is withheld, such as an Open
// panel or a sign-in sheet. An app's own content is not: WebKit's pages, what the
// helpers in its bundle draw, and the panes of System Settings.
//
// A text field whose subrole cannot be read is [window.MaybeSecure]. The length of
// a text that is too long to fetch is in UTF-16 units. A window's id comes from a
// private call: if macOS drops it, windows have no ids, and a Reader refuses
// System Settings.
//
// A call to an app cannot be cancelled. It ends at its context's deadline, or
// after 1 s.
func (s *Source) Windows(ctx context.Context, pid int) ([]window.Node, error) {
	app, b, err := s.application(pid)
	if err != nil {
		return nil, err
	}
	// Chromium starts to build its tree when it is asked for this.
	if _, err := app.text(ctx, "AXRole"); optional(err) != nil {
		return nil, err
	}
	windows, _, err := app.relatives(ctx, "AXWindows", 0, maxWindows)
	return nodesOf(windows, b.switchName != ""), err
}
