// Package homepath reads a path as people type it.
package homepath

import (
	"fmt"
	"os"
	"strings"
)

// Expand puts the home folder in place of a leading ~/, or of a lone ~.
func Expand(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: give the path in full", err)
	}
	return home + path[len("~"):], nil
}
