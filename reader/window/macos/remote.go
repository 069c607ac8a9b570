package macos

import (
	"path"
	"regexp"
	"strings"
)

// A remote view is a part of an app's window that another process draws, such
// as an Open panel, a sign-in sheet or a list of saved passwords. The person
// approved the app, and not that process.

const (
	systemSettings = "/System/Applications/System Settings.app/"
	settingsPanes  = "/System/Library/ExtensionKit/Extensions/"
)

// systemFolder matches the places that only the system can write to.
var systemFolder = regexp.MustCompile(`^/(?:System/(?:Library|Cryptexes|Volumes/Preboot)|Library/Apple)/`)

// drawsFor reports whether what a helper draws in an app's window is that app's
// own content. Both are executables, and "" if they are not known.
func drawsFor(helper, app string) bool {
	switch {
	case systemFolder.MatchString(helper) && strings.HasPrefix(path.Base(helper), "com.apple.WebKit.WebContent"):
		return true // a web page
	case strings.HasPrefix(app, systemSettings) && strings.HasPrefix(helper, settingsPanes):
		return true // a Reader decides which panes are read
	}
	// Ids are compared because Chrome runs from a copy of its bundle, and its helpers may not.
	id := readBundle(app).id
	return id != "" && id == enclosingApp(helper).id
}
