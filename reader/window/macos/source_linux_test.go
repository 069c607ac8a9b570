package macos

import (
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf16"

	"howett.net/plist"

	"github.com/sendproof/sendproof/reader/window"
	"github.com/sendproof/sendproof/reader/window/windowtest"
)

const (
	notesID      = "com.example.notes"
	electronFile = "Frameworks/Electron Framework.framework/Resources/chrome_100_percent.pak"
	chromiumFile = "Frameworks/Chromium Framework.framework/Resources/chrome_100_percent.pak"
	axFailure    = axError(-25200)
)

// read runs on a fake clock, so that a busy machine cannot end it early.
func (m *mac) read() (s *window.Snapshot, err error) {
	synctest.Test(m.t, func(t *testing.T) {
		s, err = (&window.Reader{Source: m.Source}).Read(t.Context(), window.Request{AppID: notesID})
	})
	return s, err
}

func (m *mac) lines() []string {
	m.t.Helper()
	s, err := m.read()
	must(m.t, err)
	return strings.Split(regexp.MustCompile(` fp=.*`).ReplaceAllString(s.String(), ""), "\n")[1:]
}

func TestTheContract(t *testing.T) {
	m := newMac(t)
	must(t, windowtest.TestSource(t.Context(), m.Source, func(d windowtest.Dialog) (windowtest.App, error) {
		a := m.launch(notesID)
		label := a.label(d.Label)
		field := a.el("AXTextField", attrs{
			"AXTitleUIElement": label, "AXValue": d.Text, "AXNumberOfCharacters": len(utf16.Encode([]rune(d.Text))),
			"settable": true, "actions": []ref{m.text("AXConfirm")},
		})
		if d.Password {
			m.fill(field, attrs{"AXSubrole": secureField})
		}
		a.show(d.Title, label, field, a.el("AXGroup", nil, a.buttons("Cancel", "OK")...))
		return windowtest.App{ID: notesID, PID: int(a.pid), Freeze: a.Freeze, Thaw: a.Thaw, End: a.End}, nil
	}))
}

func TestKindsOfElement(t *testing.T) {
	m := newMac(t)
	a, other := m.launch(notesID), m.launch("com.example.other")
	row := a.el("AXRow", attrs{"AXTitle": "seen"})
	a.show("Draft",
		a.el("AXCheckBox", attrs{"AXTitle": "a number", "AXValue": 1, "AXEnabled": false}),
		a.el("AXCheckBox", attrs{"AXDescription": "a boolean", "AXValue": false, "AXFocused": true}),
		a.el("AXTextField", attrs{"AXSubrole": "AXSearchField", "AXPlaceholderValue": "Search"}),
		a.el("AXHeading", attrs{"AXTitle": "a heading", "AXValue": 2}),
		a.el("AXTable", attrs{"AXVisibleRows": []ref{row}}, row, a.el("AXRow", attrs{"AXTitle": "unseen"})),
		a.el("AXButton", attrs{"AXTitle": "outside", "AXPosition": point{0, 0}, "AXSize": size{50, 50}}),
		a.el("AXButton", attrs{"AXTitle": "nowhere", "AXPosition": point{math.NaN(), math.Inf(1)}, "AXSize": size{1, 1}}),
		a.el("AXButton", attrs{"AXTitle": "failing", "AXValue": axFailure, "AXChildren": axFailure, "actions": axFailure}),
		a.el("AXButton", attrs{"AXTitle": 1, "AXDescription": "mistyped", "AXValue": row, "AXSize": "big", "AXTitleUIElement": "x", "actions": "x"}),
		a.el("AXButton", attrs{"AXRole": axInvalidElement}),
		other.label("another process's"),
		m.text("no element"),
	)
	equal(t, "the lines", []string{
		`AXCheckBox label="a number" value="on" disabled`,
		`AXCheckBox label="a boolean" value="off" focused`,
		`AXTextField/AXSearchField label="Search"`,
		`AXHeading label="a heading"`,
		`AXTable`,
		`  AXRow label="seen"`,
		`AXButton label="failing"`,
		`AXButton label="mistyped"`,
	}, m.lines())
}

func TestValuesThatAreNeverAskedFor(t *testing.T) {
	m := newMac(t)
	a := m.launch(notesID)
	field := func(subrole any) ref {
		return a.el("AXTextField", attrs{"AXSubrole": subrole, "AXValue": "hunter2", "AXNumberOfCharacters": 7})
	}
	password, unsure := field(secureField), field(axFailure)
	long := a.el("AXTextArea", attrs{"AXValue": strings.Repeat("a", 601), "AXNumberOfCharacters": 601})
	a.show("Draft", long, password, unsure, a.el("AXSlider", attrs{"AXTitleUIElement": password, "AXValue": 5}))
	equal(t, "the lines", []string{
		`AXTextArea value_chars=601`, `AXTextField/AXSecureTextField secure`, `AXTextField/AXMaybeSecure secure`, `AXSlider value="5"`,
	}, m.lines())
	for _, secure := range []ref{password, unsure} {
		equal(t, "calls for a secure field's value or length", 0, m.asked(secure, "AXValue")+m.asked(secure, "AXNumberOfCharacters"))
	}
	equal(t, "calls for the long text", 0, m.asked(long, "AXValue"))
}

func TestApps(t *testing.T) {
	m := newMac(t)
	dir := t.TempDir()
	binary := func(bundle string, info bundleInfo) string {
		data, err := plist.Marshal(info, plist.BinaryFormat)
		must(t, err)
		writeFile(t, filepath.Join(dir, bundle, "Contents/Info.plist"), string(data))
		return filepath.Join(dir, bundle, "Contents/MacOS/run")
	}
	m.run(binary("Dock.app", bundleInfo{ID: "a.dock", Name: "The Dock"}), 20, true)
	m.run(binary("Hidden.app", bundleInfo{ID: "a.hidden", Name: "x", DisplayName: "Shown"}), normalLayer, false)
	m.run(binary("Front.app", bundleInfo{ID: "a.front"}), normalLayer, true)
	m.run(binary("Front.app/Contents/Frameworks/Helper.app", bundleInfo{ID: "a.helper"}), normalLayer, true)
	m.run(binary("Front.app/Contents/Applications/Tool.app", bundleInfo{ID: "a.tool"}), normalLayer, false)
	m.run(binary("Pane.appex", bundleInfo{ID: "a.pane"}), normalLayer, false)
	m.run(filepath.Join(dir, "Front.app/Contents/MacOS/bin/tool"), normalLayer, false)

	got, err := m.Apps(t.Context())
	must(t, err)
	equal(t, "the apps", []window.App{
		{ID: "a.dock", Name: "The Dock", PID: firstPID + 1, Application: true, OnScreen: true},
		{ID: "a.hidden", Name: "Shown", PID: firstPID + 2, Application: true},
		{ID: "a.front", Name: "Front", PID: firstPID + 3, Application: true, OnScreen: true, Frontmost: true},
		{ID: "a.helper", Name: "Helper", PID: firstPID + 4, OnScreen: true},
		{ID: "a.tool", Name: "Tool", PID: firstPID + 5, Application: true},
		{ID: "a.pane", Name: "Pane", PID: firstPID + 6},
		{PID: firstPID + 7},
	}, got)
}

func TestFailuresNameTheirRemedy(t *testing.T) {
	for _, tc := range []struct {
		name   string
		set    func(*mac)
		want   error
		remedy string
	}{
		{"no permission", func(m *mac) { m.setTrusted(false) }, window.ErrNotGranted, "the app that started this program"},
		{"secure input", func(m *mac) { m.setSecureInput(true) }, window.ErrRefusedSecureInput, "ask the person"},
		{"no window server", func(m *mac) { m.setWindowLists(0, 0) }, window.ErrSourceFailed, "login session"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			m := newMac(t)
			m.launch(notesID).show("Draft")
			tc.set(m)
			if _, err := m.read(); !errors.Is(err, tc.want) || !strings.Contains(err.Error(), tc.remedy) {
				t.Errorf("got %v, want %v with %q", err, tc.want, tc.remedy)
			}
		})
	}
}

func TestCheckPermission(t *testing.T) {
	m := newMac(t)
	must(t, m.CheckPermission())
	m.setTrusted(false)
	if err := m.CheckPermission(); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "Privacy & Security, Accessibility") {
		t.Errorf("got %v, want %v with the place to grant it", err, fs.ErrPermission)
	}
}

func TestTheSwitchStaysOnUntilThePageHasCome(t *testing.T) {
	for _, tc := range []struct {
		name, file string
		before     attrs
		want       string
	}{
		{"Electron", electronFile, attrs{electronSwitch: false}, "AXManualAccessibility true AXManualAccessibility false"},
		{"Electron that denies having one", electronFile, nil, "AXManualAccessibility true AXManualAccessibility false"},
		{"Chromium", chromiumFile, attrs{chromiumSwitch: false}, "AXEnhancedUserInterface true AXEnhancedUserInterface false"},
		{"Chromium under a screen reader", chromiumFile, attrs{chromiumSwitch: true}, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			m := newMac(t)
			a := m.launch(notesID, tc.file)
			toolbar := a.el("AXToolbar", nil, a.buttons("a", "b", "c", "d", "e")...)
			w, written := a.show("Chat", toolbar), m.value([]ref{})
			m.fill(m.fill(a.root, tc.before), attrs{"written": written})
			synctest.Test(t, func(t *testing.T) {
				time.AfterFunc(2*time.Second, func() {
					m.fill(w, attrs{"AXChildren": []ref{toolbar, a.el("AXWebArea", nil, a.label("hello"))}})
				})
				s, err := (&window.Reader{Source: m.Source}).Read(t.Context(), window.Request{AppID: notesID})
				if err != nil || s.Stop != "none" || len(s.Search("hello")) != 1 {
					t.Errorf("got %v, want the page:\n%v", err, s)
				}
			})
			var writes []string
			for _, item := range m.sys.items(written, 100) {
				writes = append(writes, m.sys.format(item))
			}
			equal(t, "the writes", tc.want, strings.Join(writes, " "))
		})
	}
}

func TestMissingSymbols(t *testing.T) {
	m := newMac(t, "-DWITHOUT_PRIVATE")
	m.launch(notesID).show("Draft")
	if s, err := m.read(); err != nil || s.Title != "Draft" || s.WindowID != 0 {
		t.Errorf("without the private one: got %v, want a window with no id:\n%v", err, s)
	}
	path := buildStandIn(t, "-Dproc_pidpath=renamed")
	if _, err := open(func(library) string { return path }); err == nil || !strings.Contains(err.Error(), "find proc_pidpath") {
		t.Errorf("without a public one: got %v, want an error that names it", err)
	}
	if _, err := Open(); err == nil || !strings.Contains(err.Error(), "needs a Mac") {
		t.Errorf("on Linux: got %v, want an error that says so", err)
	}
}

func TestSelfCheck(t *testing.T) {
	m := newMac(t)
	a := m.launch(notesID)
	check := func() (out string, err error) {
		synctest.Test(t, func(t *testing.T) {
			var b strings.Builder
			err = runSelfCheck(t.Context(), m.Source, notesID, &b)
			out = b.String()
		})
		return out, err
	}
	a.show("Draft")
	if _, err := check(); err == nil || !strings.Contains(err.Error(), "few_elements") {
		t.Errorf("an empty window: got %v, want it called sparse", err)
	}
	a.show("Draft", a.buttons("a", "b", "c", "d", "e")...)
	out, err := check()
	must(t, err)
	equal(t, "the report", `ok strings: a text and a constant crossed unchanged
ok apps: 1 own a window, frontmost=com.example.notes secure_input=false
ok permission: Accessibility is granted
ok window: com.example.notes elements=5 stop_reason=none window_id=7
`, out)
}
