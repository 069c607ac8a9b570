package macos

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sendproof/sendproof/reader/window"
)

// bundled writes a bundle with this id, and returns the path of its executable.
func bundled(t *testing.T, dir, id string) string {
	writeFile(t, filepath.Join(dir, "Contents/Info.plist"), `<plist><dict><key>CFBundleIdentifier</key><string>`+id+`</string></dict></plist>`)
	return filepath.Join(dir, "Contents/MacOS/run")
}

func TestChromeIsReadFromItsCopy(t *testing.T) {
	m := newMac(t)
	dir := filepath.Join(t.TempDir(), "X/com.google.Chrome.code_sign_clone/code_sign_clone.a1B2c3/Google Chrome.app.bundle")
	chrome := m.run(bundled(t, dir, notesID), normalLayer, true)
	m.run(bundled(t, dir+"/Contents/Frameworks/F.framework/Helpers/Helper.app", "a.helper"), normalLayer, true)
	m.run(bundled(t, filepath.Join(t.TempDir(), "Plug-in.bundle"), "a.plug-in"), normalLayer, true)
	chrome.show("Draft", chrome.label("hello"))

	equal(t, "the lines", []string{`AXStaticText value="hello"`}, m.lines())
	apps, err := (&window.Reader{Source: m.Source}).Apps(t.Context())
	must(t, err)
	equal(t, "the apps that can be read", []window.App{
		{ID: notesID, Name: "Google Chrome", PID: int(chrome.pid), Application: true, OnScreen: true, Frontmost: true},
	}, apps)
}

func TestRemoteViews(t *testing.T) {
	const webContent = "/Library/Frameworks/WebKit.framework/XPCServices/com.apple.WebKit.WebContent.xpc/Contents/MacOS/com.apple.WebKit.WebContent"
	m := newMac(t)
	dir := t.TempDir()
	a := m.run(bundled(t, dir+"/Notes.app", notesID), normalLayer, true)
	drawnBy := func(executable, title string, children ...ref) ref {
		return a.el("AXGroup", attrs{"AXTitle": title, "actual": int(m.run(executable, normalLayer, false).pid)}, children...)
	}
	bundled(t, dir+"/original/Notes.app", notesID)
	bundled(t, dir+"/Vault.app", "a.vault")
	const panel = "/System/Library/Frameworks/AppKit.framework/XPCServices/Open.xpc/Contents/MacOS/Open"
	label := m.fill(a.label("a label in a panel"), attrs{"actual": int(m.run(panel, normalLayer, false).pid)})
	withheld := []ref{
		drawnBy(panel, "an Open panel", a.label("a file")),
		drawnBy(bundled(t, dir+"/Vault.app/Contents/PlugIns/Fill.appex", "a.vault.fill"), "another app's extension"),
		drawnBy(bundled(t, dir+"/Notes.app/Contents/Applications/Tool.app", "a.tool"), "a whole app inside this one"),
		drawnBy("/System/Volumes/Data/Users/ann"+webContent, "a program that only has WebKit's name"),
		drawnBy(settingsPanes+"Wallet.appex/Contents/MacOS/Wallet", "a pane outside System Settings"),
		a.el("AXGroup", attrs{"AXTitle": "a process that has ended", "actual": 5}),
		a.el("AXGroup", attrs{"AXTitle": "a process that is not told", "actual": axFailure}),
	}
	a.show("Draft", append(withheld,
		drawnBy("/System"+webContent, "a web page", drawnBy(panel, "a panel in the page")),
		drawnBy("/System/Volumes/Preboot/Cryptexes/OS/System"+webContent, "a page of a newer WebKit"),
		drawnBy(bundled(t, dir+"/original/Notes.app/Contents/Frameworks/Helper.app", "a.helper"), "its own helper"),
		a.el("AXSlider", attrs{"AXTitleUIElement": label, "AXValue": 5}),
	)...)

	equal(t, "the lines", []string{
		`AXGroup label="a web page"`, `AXGroup label="a page of a newer WebKit"`, `AXGroup label="its own helper"`, `AXSlider value="5"`,
	}, m.lines())
	for _, e := range append(withheld, label) {
		equal(t, "calls to what is withheld", 0, m.asked(e, "AXRole"))
	}
	equal(t, "a pane in System Settings is read", true,
		drawsFor(settingsPanes+"Sound.appex/Contents/MacOS/Sound", systemSettings+"Contents/MacOS/System Settings"))
}

func TestWithoutTheCallForRemoteViewsNothingIsRead(t *testing.T) {
	path := buildStandIn(t, "-D_AXUIElementGetActualPid=renamed")
	if _, err := open(func(library) string { return path }); err == nil || !strings.Contains(err.Error(), "find _AXUIElementGetActualPid") {
		t.Errorf("got %v, want an error that names it", err)
	}
}

func TestWhichAppIsInFront(t *testing.T) {
	m := newMac(t)
	first, second := m.launch("a.first"), m.launch("a.second") // by their windows
	m.launch("a.third")
	for _, tc := range []struct {
		name             string
		focused          any
		hung             bool
		want, withSecure string
	}{
		{"the owner of the front window", first.root, false, "a.first", "a.first"},
		{"an app whose window is behind", second.root, false, "a.second", "a.first a.second"},
		{"an app with no window", m.model(elementKind, 5, 0, 0, 0), false, "", "a.first"},
		{"no answer", axNoValue, false, "a.first", "a.first a.second a.third"},
		{"an answer of another type", "x", false, "a.first", "a.first a.second a.third"},
		{"an answer that comes too late", second.root, true, "a.first", "a.first a.second a.third"},
	} {
		m.fill(m.systemWide(), attrs{"AXFocusedApplication": tc.focused})
		m.setFocusHung(tc.hung)
		for secure, want := range map[bool]string{false: tc.want, true: tc.withSecure} {
			m.setSecureInput(secure)
			equal(t, tc.name, want, m.frontmost(tc.hung))
		}
	}
	m.setFocusHung(false)
}

// frontmost returns the ids of the apps in front. It uses a fake clock, so that a
// busy machine cannot make an answer late, unless the answer is meant to be.
func (m *mac) frontmost(realClock bool) string {
	var ids []string
	list := func(t *testing.T) {
		apps, err := m.Apps(t.Context())
		must(t, err)
		for _, app := range apps {
			if app.Frontmost {
				ids = append(ids, app.ID)
			}
		}
	}
	if realClock {
		list(m.t)
	} else {
		synctest.Test(m.t, list)
	}
	return strings.Join(ids, " ")
}
