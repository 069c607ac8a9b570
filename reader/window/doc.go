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
// form or a revealed password inside an approved app is read, apart from its
// secure fields.
//
// The package does no I/O of its own. The host supplies the Source: package
// atspi has one for Linux, and package macos one for the Mac. Roles have their
// macOS names, such as AXButton, and a character is a Unicode code point.
//
// # Text
//
// These steps apply to labels, values, window titles and the app's name:
//
//  1. A text of over 300 characters is left out whole, and its length is given.
//  2. Invisible marks, bidi controls, tag characters and U+FFFC go. Control
//     characters and white space become single spaces.
//  3. A word with a scheme, with a host before /, ? or #, or with a leading / is a
//     URL. It loses its query, its fragment and its login. A path segment becomes
//     … at 16 characters with a letter and a digit, or at 32 of any kind.
//  4. The text is quoted, with " and \ escaped, so it cannot forge a line or a field.
//
// Where the end of a login cannot be told, the host goes too:
// https://ann:p#w@example.com/ becomes https://…. A secret outside a URL, or in a
// short path segment, is not recognised. Nor is a password with a bare /, ? or #
// in a URL that is valid when read otherwise, such as https://ann:123/x@example.com.
//
// # Web pages
//
// The rest applies inside an AXWebArea.
//
// Only what is on screen is read, and what starts up to 64 points below it. A
// container with over 50 children is searched by bisection on their frames, and
// the children that are passed over count in [Snapshot.Omitted].
//
// Markup cuts text into runs, even inside a URL. So runs, and the names of
// buttons and other elements among them, are redacted together. Neighbouring runs
// share a line, and a text is shown once: not both as a link's name and as the
// text inside that link. In doubt more is removed. A word that follows a query
// with no space is taken for its end. So is name=value in the next run or label,
// even on a new line, and the word after a query that ends in name=.
//
// A page can keep the start of a URL out of the tree, as with aria-hidden. So the
// first word of a run is removed if it could be the rest of one:
//
//   - always, if it is shaped like it: name=value with a value of 4 characters or
//     more, a login before a host and a slash, or a path with a token in it. A
//     token is 16 characters or more, with a letter and a digit.
//   - if it is a token, unless the layout shows that nothing comes before it.
//   - if it has 6 letters or digits in a row that are not cased as a word is, and
//     its line has room for a URL before it. Centred text has no such room.
//
// The first two also apply to every word of a label. What remains of a hidden URL
// is thus an ordinary word, or a short value where no room can be seen: at the
// start of several lines, in a box of its own, or inside a button.
//
// A browser makes labels from other elements, even from a field that the page
// masks with a style. Once such a field has been read, every label that is long
// enough to hold its text is removed, unless [Info.OwnLabel] clears it. A read
// that ends at its Limit looks further for such a field. One that cannot reach the
// end of the window removes all such labels. A field inside a container that is
// left out, as when it is scrolled out of view, is not noticed. Bullets in such
// labels become …, since their number is the length of a password.
package window
