package macos

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/ebitengine/purego"

	"github.com/sendproof/sendproof/internal/testing/installed"
)

// The kinds of object in testdata/standin.c.
const (
	numberKind = iota + 2
	booleanKind
	arrayKind
	dictionaryKind
	elementKind
	pairKind

	failurePair = 5
	firstPID    = 1 << 30 // never the test's own
)

// A mac is a Source on a stand-in of its own. When the test ends it fails for
// any fault that the stand-in has noted, and for any object that was not released.
type mac struct {
	*Source
	t       *testing.T
	lastPID int32

	all, onScreen ref // the lists of windows

	live           func() int
	takeFault      func() string
	setTrusted     func(bool)
	setSecureInput func(bool)
	setWindowLists func(all, onScreen ref)
	systemWide     func() ref
	setFocusHung   func(bool)
	setHung        func(pid int32, hung bool)
	start          func(pid int32, path string, root ref)
	end            func(pid int32)
	model          func(kind, pid, pair int32, x, y float64) ref
	text           func(string) ref
	put            func(object ref, name string, value ref)
	add            func(array, item ref)
	asked          func(element ref, name string) int32
}

func buildStandIn(t *testing.T, flags ...string) (path string) {
	t.Helper()
	if _, err := exec.LookPath("gcc"); err != nil {
		installed.Missing(t, "gcc")
	}
	path = filepath.Join(t.TempDir(), "standin.so")
	args := append([]string{"-Wall", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", path, "testdata/standin.c"}, flags...)
	if out, err := exec.CommandContext(t.Context(), "gcc", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func newMac(t *testing.T, flags ...string) *mac {
	t.Helper()
	path := buildStandIn(t, flags...)
	source, err := open(func(library) string { return path })
	must(t, err)
	handle, err := purego.Dlopen(path, purego.RTLD_NOW)
	must(t, err)
	m := &mac{Source: source, t: t, lastPID: firstPID}
	bind := func(name string, to func(uintptr)) {
		address, err := purego.Dlsym(handle, "standin_"+name)
		must(t, err)
		to(address)
	}
	for name, to := range map[string]func(uintptr){
		"live": function(&m.live), "take_fault": function(&m.takeFault), "set_trusted": function(&m.setTrusted),
		"set_secure_input": function(&m.setSecureInput), "set_window_lists": function(&m.setWindowLists),
		"set_hung": function(&m.setHung), "start": function(&m.start), "end": function(&m.end), "model": function(&m.model),
		"system_wide": function(&m.systemWide), "set_focus_hung": function(&m.setFocusHung),
		"text": function(&m.text), "put": function(&m.put), "append": function(&m.add), "asked": function(&m.asked),
	} {
		bind(name, to)
	}
	m.all, m.onScreen = m.value([]ref{}), m.value([]ref{})
	m.setWindowLists(m.all, m.onScreen)
	t.Cleanup(func() {
		if leaked, fault := m.awaitRelease(), m.takeFault(); leaked != 0 || fault != "" {
			t.Errorf("%d objects were not released, and the last fault is %q", leaked, fault)
		}
	})
	return m
}

// unreleased counts the live objects, apart from the names that are kept for good.
func (m *mac) unreleased() int {
	m.sys.names.mu.Lock()
	defer m.sys.names.mu.Unlock()
	return m.live() - len(m.sys.names.names)
}

// awaitRelease gives the garbage collector time to release the elements.
func (m *mac) awaitRelease() (leaked int) {
	for deadline := time.Now().Add(20 * time.Second); m.unreleased() > 0 && time.Now().Before(deadline); runtime.Gosched() {
		runtime.GC()
	}
	return m.unreleased()
}

// attrs are the attributes of an element, as Go values.
type attrs map[string]any

type (
	point [2]float64
	size  [2]float64
)

// value makes a model. An axError is the answer to asking for it.
func (m *mac) value(v any) ref {
	switch v := v.(type) {
	case ref:
		return v
	case string:
		return m.text(v)
	case int:
		return m.model(numberKind, 0, 0, float64(v), 0)
	case bool:
		return map[bool]ref{true: m.sys.trueValue, false: m.sys.falseValue}[v]
	case point:
		return m.model(pairKind, 0, pointPair, v[0], v[1])
	case size:
		return m.model(pairKind, 0, sizePair, v[0], v[1])
	case axError:
		return m.model(pairKind, 0, failurePair, float64(v), 0)
	case []ref:
		array := m.model(arrayKind, 0, 0, 0, 0)
		for _, item := range v {
			m.add(array, item)
		}
		return array
	}
	panic(fmt.Sprintf("no model for a %T", v))
}

func (m *mac) fill(object ref, a attrs) ref {
	for name, v := range a {
		m.put(object, name, m.value(v))
	}
	return object
}

// An app is a process on a mac.
type app struct {
	mac  *mac
	pid  int32
	root ref
}

// launch starts an app from a new bundle that holds these further files. Its
// window is behind those of the apps before it.
func (m *mac) launch(id string, files ...string) *app {
	dir := filepath.Join(m.t.TempDir(), "Notes.app")
	for _, name := range files {
		writeFile(m.t, filepath.Join(dir, "Contents", name), "")
	}
	return m.run(bundled(m.t, dir, id), normalLayer, true)
}

func (m *mac) run(executable string, layer int, onScreen bool) *app {
	m.lastPID++
	a := &app{mac: m, pid: m.lastPID}
	a.root = a.el("AXApplication", nil)
	m.start(a.pid, executable, a.root)
	entry := m.fill(m.model(dictionaryKind, 0, 0, 0, 0), attrs{"kCGWindowOwnerPID": int(a.pid), "kCGWindowLayer": layer})
	m.add(m.all, entry)
	if onScreen {
		m.add(m.onScreen, entry)
	}
	return a
}

func (a *app) el(role string, more attrs, children ...ref) ref {
	e := a.mac.fill(a.mac.model(elementKind, a.pid, 0, 0, 0), attrs{"AXRole": role})
	if children != nil {
		a.mac.fill(e, attrs{"AXChildren": children})
	}
	return a.mac.fill(e, more)
}

func (a *app) label(text string) ref { return a.el(staticText, attrs{"AXValue": text}) }

func (a *app) buttons(titles ...string) (buttons []ref) {
	for _, title := range titles {
		buttons = append(buttons, a.el("AXButton", attrs{"AXTitle": title, "actions": []ref{a.mac.text("AXPress")}}))
	}
	return buttons
}

// show gives the app one window, and returns it.
func (a *app) show(title string, children ...ref) ref {
	w := a.el("AXWindow", attrs{
		"AXSubrole": "AXStandardWindow", "AXTitle": title, "window": 7, "AXPosition": point{100, 100}, "AXSize": size{800, 600},
	}, children...)
	a.mac.fill(a.root, attrs{"AXWindows": []ref{w}})
	return w
}

func (a *app) Freeze() { a.mac.setHung(a.pid, true) }
func (a *app) Thaw()   { a.mac.setHung(a.pid, false) }
func (a *app) End()    { a.mac.end(a.pid) }

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestTheStandInCatchesMistakes(t *testing.T) {
	m := newMac(t)
	array := m.sys.copyWindowList(0, 0)
	equal(t, "objects before the release", 1, m.unreleased())
	m.sys.stringLength(array)
	equal(t, "the fault", "wrong type", m.takeFault())

	m.sys.release(array)
	m.sys.arrayLength(array)
	equal(t, "the fault", "use after release", m.takeFault())
	m.sys.release(array)
	equal(t, "the fault of a second release", "use after release", m.takeFault())
	m.sys.release(0)
	equal(t, "the fault", "use of NULL", m.takeFault())
}
