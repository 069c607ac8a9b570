package atspi

import (
	"cmp"
	"context"
	"regexp"
)

// A toolkit is how the library that draws an app departs from the protocol.
// The zero toolkit is the most careful one, and stands for any that is unknown.
type toolkit struct {
	// It gives the role of a password to every field that hides its text.
	// GTK 4 does not, and answers with the text itself.
	marksPasswords bool

	// It can be asked for all of an element's properties at once. That call
	// crashes Qt 5 and 6.
	survivesGetAll bool

	// Its frames are right only in the screen's coordinates, as Qt's are.
	screenFrames bool

	// It leaves a frame on what is hidden or scrolled away, and tells by states.
	hidesByState bool

	// It names an element that has no name after its class, such as GtkEntry.
	namesByClass bool

	// Its text views, which cannot hide their text, are told from its entries by
	// their actions: see element.isTextView.
	textViewsByActions bool

	// It draws web pages as Chromium does: see page.go.
	chromium bool
}

// toolkits goes by the exact name: GTK 3 is "gtk", and GTK 4 is "GTK".
var toolkits = map[string]toolkit{
	"GAIL":     {marksPasswords: true}, // GTK 2
	"gtk":      {marksPasswords: true, survivesGetAll: true},
	"GTK":      {survivesGetAll: true, namesByClass: true, textViewsByActions: true},
	"Qt":       {marksPasswords: true, screenFrames: true, hidesByState: true},
	"Chromium": {marksPasswords: true, survivesGetAll: true, hidesByState: true, chromium: true},
	"Gecko":    {marksPasswords: true}, // Firefox and Thunderbird
	"VCL":      {marksPasswords: true}, // LibreOffice
}

func (t toolkit) coordinates() uint32 {
	if t.screenFrames {
		return screenCoordinates
	}
	return windowCoordinates
}

// className matches the classes of GTK and of its common extension, Adwaita.
var className = regexp.MustCompile(`^(?:Gtk|Adw)[A-Z]\w*$`)

// realName returns "" for a name that the toolkit has made up.
func (t toolkit) realName(name string) string {
	if t.namesByClass && className.MatchString(name) {
		return ""
	}
	return name
}

// topLevels returns the windows under the root of an app's tree.
func (s *Source) topLevels(ctx context.Context, root reference) (toolkit, []reference, error) {
	var name string
	var windows []reference
	nameReply := send(ctx, s.bus, root, getProperty, application, "ToolkitName")
	windowsReply := send(ctx, s.bus, root, accessible+".GetChildren")
	err := cmp.Or(nameReply.storeIfAny(&name), windowsReply.store(&windows))
	return toolkits[name], windows, err
}
