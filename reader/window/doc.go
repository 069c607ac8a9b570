// Package window reads what another app's window shows, as bounded and
// redacted text for a model. It cannot press, type, focus or raise anything.
//
// A [Reader] walks the accessibility tree that a [Source] supplies. It never
// asks for the value of a secure field, removes the secret parts of URLs, and
// quotes all text from the app. A hung, huge or cyclic tree gives a partial
// [Snapshot] that says why it stopped, within about 3 seconds.
//
// Terminals, password managers and sign-in prompts are refused whatever the
// person approved: see [Floor]. The floor refuses apps, not screens. A sign-in
// sheet or a revealed password inside an approved app is read, apart from its
// secure fields.
//
// The package does no I/O of its own. The host supplies the Source: package
// atspi has one for Linux, and package macos one for the Mac. Roles have their
// macOS names, such as AXButton, and a character is a Unicode code point.
package window
