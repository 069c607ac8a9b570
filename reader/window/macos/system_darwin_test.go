package macos

import (
	"flag"
	"testing"
)

var appToRead = flag.String("app", "", "the id of a running app for TestOnThisMac to read, such as com.apple.finder")

// TestOnThisMac needs a screen and the Accessibility permission.
func TestOnThisMac(t *testing.T) {
	if *appToRead == "" {
		t.Skip("to read a real window, open one in the Finder and pass -app com.apple.finder")
	}
	source, err := Open()
	must(t, err)
	must(t, runSelfCheck(t.Context(), source, *appToRead, t.Output()))
}

// The other tests use Apple's own libraries too, but need no permission and no screen.

func TestEverySymbolResolves(t *testing.T) {
	source, err := Open()
	must(t, err)
	if source.sys.windowID == nil {
		t.Errorf("%s is gone, so windows have no ids", privateWindowID)
	}
	if source.sys.ownerKey == 0 || source.sys.text(source.sys.layerKey) != "kCGWindowLayer" {
		t.Error("the keys of the window list were not read")
	}
}

func TestValuesCross(t *testing.T) {
	source, err := Open()
	must(t, err)
	_, err = (&selfCheck{source: source}).strings(t.Context())
	must(t, err)

	sys := source.sys
	names := []ref{sys.name("AXRole"), sys.name("AXTitle")}
	array := sys.newArray(0, &names[0], len(names), sys.arrayCallbacks)
	defer sys.drop(array)
	equal(t, "the array's items", names, sys.items(array, 10))
}
