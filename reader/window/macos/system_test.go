package macos

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"howett.net/plist"
)

// A name is added here only if it cannot press, type, focus or raise anything.
func TestTheBoundNames(t *testing.T) {
	want := strings.Fields(`
		CFRetain CFRelease CFGetTypeID CFStringGetTypeID CFStringCreateWithCString CFStringGetLength CFStringGetCharacters
		CFArrayGetTypeID CFArrayCreate CFArrayGetCount CFArrayGetValueAtIndex CFDictionaryGetTypeID CFDictionaryGetValue
		CFNumberGetTypeID CFNumberGetValue CFBooleanGetTypeID CFBooleanGetValue kCFBooleanTrue kCFBooleanFalse kCFTypeArrayCallBacks

		AXIsProcessTrusted AXUIElementGetTypeID AXUIElementCreateApplication AXUIElementCreateSystemWide
		AXUIElementSetMessagingTimeout AXUIElementGetPid
		AXUIElementCopyAttributeValue AXUIElementCopyMultipleAttributeValues AXUIElementGetAttributeValueCount
		AXUIElementCopyAttributeValues AXUIElementCopyActionNames AXUIElementIsAttributeSettable AXUIElementSetAttributeValue
		AXValueGetTypeID AXValueGetValue _AXUIElementGetActualPid _AXUIElementGetWindow

		CGWindowListCopyWindowInfo kCGWindowOwnerPID kCGWindowLayer IsSecureEventInputEnabled proc_pidpath`)
	var got []string
	for _, s := range new(system).symbols() {
		got = append(got, s.name)
	}
	equal(t, "the names", want, got)
}

// FuzzInfo gives damaged files to the reader of Info.plist, which any app writes.
func FuzzInfo(f *testing.F) {
	for _, format := range []int{plist.XMLFormat, plist.BinaryFormat, plist.OpenStepFormat} {
		data, err := plist.Marshal(bundleInfo{ID: "com.example.notes", Name: "Né"}, format)
		must(f, err)
		equal(f, "a whole file", bundleInfo{ID: "com.example.notes", Name: "Né"}, parseInfo(data))
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if info := parseInfo(data); len(info.ID) > 4*len(data) {
			t.Errorf("%d bytes gave an id of %d", len(data), len(info.ID))
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
