package macos

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"howett.net/plist"
)

const maxInfoBytes = 1 << 20

// Chrome and other Chromium browsers run from a copy of their bundle, such as
// "Google Chrome.app.bundle", so that an update cannot break their signature.
const appExtension = `(?i:\.app(?:\.bundle)?)`

var (
	appFolder = regexp.MustCompile(appExtension + `$`)
	insideApp = regexp.MustCompile(appExtension + `/`)
	extension = regexp.MustCompile(`(?:` + appExtension + `|\.[^.]*)$`)
)

// A bundle is what the files around an executable say about it.
type bundle struct {
	id, name      string
	isApplication bool
	switchName    string
}

// readBundle gives no id to an executable that is not directly in a bundle's
// Contents/MacOS.
func readBundle(executable string) bundle {
	dir, ok := strings.CutSuffix(path.Dir(executable), "/Contents/MacOS")
	if !ok {
		return bundle{}
	}
	return bundleAt(dir)
}

// enclosingApp returns the innermost application that holds an executable.
func enclosingApp(executable string) bundle {
	for dir := executable; dir != path.Dir(dir); dir = path.Dir(dir) {
		if isApplication(dir) {
			return bundleAt(dir)
		}
	}
	return bundle{}
}

func bundleAt(dir string) bundle {
	files := os.DirFS(dir)
	info := parseInfo(readInfo(files))
	return bundle{
		id:            info.ID,
		name:          cmp.Or(info.DisplayName, info.Name, extension.ReplaceAllString(path.Base(dir), "")),
		isApplication: isApplication(dir),
		switchName:    switchOf(files),
	}
}

// isApplication is false for an extension, and for a helper inside another app:
// it has an id of its own, and would get past a refusal of that app. Xcode and
// others keep whole apps inside them, in a folder called Applications.
func isApplication(dir string) bool {
	return appFolder.MatchString(dir) && (!insideApp.MatchString(dir) || path.Base(path.Dir(dir)) == "Applications")
}

func switchOf(files fs.FS) string {
	has := func(pattern string) bool {
		matches, _ := fs.Glob(files, pattern) // the patterns are valid
		return len(matches) > 0
	}
	switch {
	case has("Contents/Frameworks/Electron Framework.framework"):
		return electronSwitch
	case has("Contents/Frameworks/*.framework/Resources/chrome_100_percent.pak"):
		return chromiumSwitch
	}
	return ""
}

type bundleInfo struct {
	ID          string `plist:"CFBundleIdentifier"`
	DisplayName string `plist:"CFBundleDisplayName"`
	Name        string `plist:"CFBundleName"`
}

// readInfo returns nil for a file that is missing or too large.
func readInfo(files fs.FS) []byte {
	const name = "Contents/Info.plist"
	if stat, err := fs.Stat(files, name); err != nil || !stat.Mode().IsRegular() || stat.Size() > maxInfoBytes {
		return nil
	}
	data, _ := fs.ReadFile(files, name)
	return data
}

// parseInfo takes XML or binary. Of a damaged file it returns nothing.
func parseInfo(data []byte) (info bundleInfo) {
	defer func() {
		if recover() != nil { // the parser panics on some damage
			info = bundleInfo{}
		}
	}()
	if _, err := plist.Unmarshal(data, &info); err != nil {
		return bundleInfo{}
	}
	return info
}
