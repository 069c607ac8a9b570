package macos

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"howett.net/plist"
)

const maxInfoBytes = 1 << 20

// A bundle is what the files around an executable say about it.
type bundle struct {
	id, name      string
	isApplication bool
	switchName    string
}

// readBundle gives no id to an executable that is not directly in a bundle's
// Contents/MacOS.
func readBundle(executable string) bundle {
	dir, ok := strings.CutSuffix(filepath.Dir(executable), "/Contents/MacOS")
	if !ok {
		return bundle{}
	}
	files := os.DirFS(dir)
	info := parseInfo(readInfo(files))
	return bundle{
		id:            info.ID,
		name:          cmp.Or(info.DisplayName, info.Name, strings.TrimSuffix(filepath.Base(dir), filepath.Ext(dir))),
		isApplication: isApplication(dir),
		switchName:    switchOf(files),
	}
}

// isApplication is false for an extension, and for a helper inside another app:
// it has an id of its own, and would get past a refusal of that app. Xcode and
// others keep whole apps inside them, in a folder called Applications.
func isApplication(dir string) bool {
	parent := filepath.Dir(dir)
	return filepath.Ext(dir) == ".app" && (!strings.Contains(parent+"/", ".app/") || filepath.Base(parent) == "Applications")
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
