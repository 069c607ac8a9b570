// Package macos is a [window.Source] for macOS. It calls the system's
// accessibility API through purego, without cgo or AppKit. It binds no call that
// presses, types or focuses, and writes only the switch of a [window.Switcher].
//
// It has never run on a Mac. Its tests run on Linux against a stand-in for
// Apple's libraries, which proves this code's logic and not Apple's signatures.
// The README says how to try it on a real one.
package macos
