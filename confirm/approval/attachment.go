package approval

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// An attachment is one of an Action's Files, as it was when it was looked at.
type attachment struct {
	path     string      // as the Action has it
	resolved string      // absolute, and without links
	info     fs.FileInfo // nil if the path led nowhere
}

// attachmentsOf looks at a's Files, unless a is too large to get a card.
func attachmentsOf(a Action) (attachments []attachment) {
	if len(a.Files) == 0 || a.CheckSize() != nil {
		return nil
	}
	for _, path := range a.Files {
		attachments = append(attachments, lookAt(path))
	}
	return attachments
}

func lookAt(path string) attachment {
	a := attachment{path: path, resolved: resolve(path)}
	if info, err := os.Stat(path); err == nil {
		a.info = info
	}
	return a
}

// resolve follows the links in path, if it can. It cleans nothing before that,
// as filepath.Abs would: "link/.." is not the folder that holds the link.
func resolve(path string) string {
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// fileField is a card's line for the file at path.
func fileField(path string) Field {
	a := lookAt(path)
	var facts string
	switch {
	case a.info == nil:
		facts = "not found"
	case !a.info.Mode().IsRegular():
		facts = "not a file"
	case a.info.Size() == 1:
		facts = "1 byte"
	default:
		facts = fmt.Sprintf("%d bytes", a.info.Size())
	}
	if name := filepath.Base(path); name != filepath.Base(a.resolved) {
		facts += ", sent as " + name
	}
	return Field{Label: "File", Value: a.resolved + " (" + facts + ")", Commit: true}
}

// same reports whether b is the same file in the same place, and has not been
// written to since.
func (a attachment) same(b attachment) bool {
	if a.info == nil || b.info == nil {
		return a.info == nil && b.info == nil
	}
	return a.resolved == b.resolved && os.SameFile(a.info, b.info) &&
		a.info.Size() == b.info.Size() && a.info.ModTime().Equal(b.info.ModTime())
}

func (a attachment) hasChanged() bool { return !a.same(lookAt(a.path)) }

func fileChanged() *Error {
	return refusal(ErrNotPending, "a file has changed since its card was made")
}
