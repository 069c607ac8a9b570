package macos

import (
	"fmt"
	"unsafe"
)

// A ref is a Core Foundation object. What a Create or Copy call gives must be
// released once. What a Get call gives belongs to its container.
type ref uintptr

// A typeID tells what kind of object a ref is.
type typeID uintptr

type cfRange struct{ Location, Length int }

// A library is one of the system's, by the path that it has on a Mac.
type library string

const (
	coreFoundation      library = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"
	applicationServices library = "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"
	coreGraphics        library = "/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics"
	carbon              library = "/System/Library/Frameworks/Carbon.framework/Carbon"
	libSystem           library = "/usr/lib/libSystem.B.dylib"
)

// A system is all that this package uses of macOS.
type system struct {
	retain          func(ref) ref
	release         func(ref)
	typeOf          func(ref) typeID
	newString       func(allocator ref, s string, encoding uint32) ref
	stringLength    func(ref) int
	stringUnits     func(s ref, r cfRange, out *uint16)
	newArray        func(allocator ref, values *ref, n int, callbacks uintptr) ref
	arrayLength     func(ref) int
	arrayItem       func(ref, int) ref
	dictionaryValue func(dictionary, key ref) ref
	numberValue     func(number ref, kind int, out *float64) bool
	booleanValue    func(ref) bool

	isTrusted      func() bool
	newApplication func(pid int32) ref
	newSystemWide  func() ref
	setTimeout     func(element ref, seconds float32) axError
	pidOf          func(element ref, pid *int32) axError
	actualPIDOf    func(element ref, pid *int32) axError // private; for a remote view, pidOf gives the app's
	copyValue      func(element, name ref, out *ref) axError
	copyValues     func(element, names ref, options uint32, out *ref) axError
	countItems     func(element, name ref, n *int) axError
	copyItems      func(element, name ref, index, n int, out *ref) axError
	copyActions    func(element ref, out *ref) axError
	isSettable     func(element, name ref, out *uint8) axError
	setValue       func(element, name, value ref) axError // for the switch alone
	pairValue      func(value ref, kind uint32, out *[2]float64) bool
	windowID       func(element ref, id *uint32) axError // private, so it may be nil

	copyWindowList func(options, relativeTo uint32) ref
	isSecureInput  func() bool
	executablePath func(pid int32, out *byte, size uint32) int32

	stringType, arrayType, dictionaryType, numberType, booleanType, elementType, pairType func() typeID

	trueValue, falseValue ref
	ownerKey, layerKey    ref
	arrayCallbacks        uintptr

	names nameCache
}

// A symbol is a name in a library, and what to do with its address.
type symbol struct {
	library library
	name    string
	bind    func(address uintptr)
}

// privateWindowID is no part of Apple's API. Without it, windows have no ids.
const privateWindowID = "_AXUIElementGetWindow"

// symbols is every name that is ever looked up.
func (s *system) symbols() []symbol {
	return []symbol{
		{coreFoundation, "CFRetain", function(&s.retain)},
		{coreFoundation, "CFRelease", function(&s.release)},
		{coreFoundation, "CFGetTypeID", function(&s.typeOf)},
		{coreFoundation, "CFStringGetTypeID", function(&s.stringType)},
		{coreFoundation, "CFStringCreateWithCString", function(&s.newString)},
		{coreFoundation, "CFStringGetLength", function(&s.stringLength)},
		{coreFoundation, "CFStringGetCharacters", function(&s.stringUnits)},
		{coreFoundation, "CFArrayGetTypeID", function(&s.arrayType)},
		{coreFoundation, "CFArrayCreate", function(&s.newArray)},
		{coreFoundation, "CFArrayGetCount", function(&s.arrayLength)},
		{coreFoundation, "CFArrayGetValueAtIndex", function(&s.arrayItem)},
		{coreFoundation, "CFDictionaryGetTypeID", function(&s.dictionaryType)},
		{coreFoundation, "CFDictionaryGetValue", function(&s.dictionaryValue)},
		{coreFoundation, "CFNumberGetTypeID", function(&s.numberType)},
		{coreFoundation, "CFNumberGetValue", function(&s.numberValue)},
		{coreFoundation, "CFBooleanGetTypeID", function(&s.booleanType)},
		{coreFoundation, "CFBooleanGetValue", function(&s.booleanValue)},
		{coreFoundation, "kCFBooleanTrue", constant(&s.trueValue)},
		{coreFoundation, "kCFBooleanFalse", constant(&s.falseValue)},
		{coreFoundation, "kCFTypeArrayCallBacks", func(address uintptr) { s.arrayCallbacks = address }},

		{applicationServices, "AXIsProcessTrusted", function(&s.isTrusted)},
		{applicationServices, "AXUIElementGetTypeID", function(&s.elementType)},
		{applicationServices, "AXUIElementCreateApplication", function(&s.newApplication)},
		{applicationServices, "AXUIElementCreateSystemWide", function(&s.newSystemWide)},
		{applicationServices, "AXUIElementSetMessagingTimeout", function(&s.setTimeout)},
		{applicationServices, "AXUIElementGetPid", function(&s.pidOf)},
		{applicationServices, "AXUIElementCopyAttributeValue", function(&s.copyValue)},
		{applicationServices, "AXUIElementCopyMultipleAttributeValues", function(&s.copyValues)},
		{applicationServices, "AXUIElementGetAttributeValueCount", function(&s.countItems)},
		{applicationServices, "AXUIElementCopyAttributeValues", function(&s.copyItems)},
		{applicationServices, "AXUIElementCopyActionNames", function(&s.copyActions)},
		{applicationServices, "AXUIElementIsAttributeSettable", function(&s.isSettable)},
		{applicationServices, "AXUIElementSetAttributeValue", function(&s.setValue)},
		{applicationServices, "AXValueGetTypeID", function(&s.pairType)},
		{applicationServices, "AXValueGetValue", function(&s.pairValue)},
		{applicationServices, "_AXUIElementGetActualPid", function(&s.actualPIDOf)},
		{applicationServices, privateWindowID, function(&s.windowID)},

		{coreGraphics, "CGWindowListCopyWindowInfo", function(&s.copyWindowList)},
		{coreGraphics, "kCGWindowOwnerPID", constant(&s.ownerKey)},
		{coreGraphics, "kCGWindowLayer", constant(&s.layerKey)},

		{carbon, "IsSecureEventInputEnabled", function(&s.isSecureInput)},
		{libSystem, "proc_pidpath", function(&s.executablePath)},
	}
}

func function[F any](into *F) func(uintptr) {
	return func(address uintptr) { registerFunction(into, address) }
}

// constant reads the C variable at an address.
func constant(into *ref) func(uintptr) {
	return func(address uintptr) { *into = **(**ref)(unsafe.Pointer(&address)) }
}

// load binds every symbol.
func load(pathOf func(library) string) (*system, error) {
	s := new(system)
	for _, symbol := range s.symbols() {
		switch address, err := lookUp(pathOf(symbol.library), symbol.name); {
		case err != nil:
			return nil, err
		case address != 0:
			symbol.bind(address)
		case symbol.name != privateWindowID:
			return nil, fmt.Errorf("macos: find %s: the system lacks it: report this with the version of macOS", symbol.name)
		}
	}
	return s, nil
}
