package macos

import "testing"

// These tests use Apple's own libraries. They need no permission and no screen.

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
