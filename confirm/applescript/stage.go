package applescript

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Messages reads a file some time after it has said OK, so a copy must outlive
// the send.
const keepCopies = 24 * time.Hour

const folderPrefix = "sendproof-"

// A staging is the copies of one message's files, in a folder of their own so
// that they can keep their names. The check finds a file by its name.
type staging struct {
	folder string
	paths  []string
}

// stage copies all of the files, or none.
func stage(root string, files []string) (s staging, err error) {
	if len(files) == 0 {
		return s, nil
	}
	if s.folder, err = newFolder(root); err != nil {
		return s, fmt.Errorf("there is nowhere to copy the files for Messages (%w): give Full Disk Access to the app that launched this program, or set StageDir", err)
	}
	for i, path := range files {
		s.paths = append(s.paths, filepath.Join(s.folder, filepath.Base(path)))
		if err := copyFile(s.paths[i], path); err != nil {
			s.remove()
			return s, fmt.Errorf("the file at index %d could not be copied for Messages (%w): check that it is there and readable", i, withoutPath(err))
		}
	}
	return s, nil
}

// remove leaves what it cannot remove to a later sweep.
func (s staging) remove() { _ = os.RemoveAll(s.folder) }

func newFolder(root string) (string, error) {
	if root == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		root = filepath.Join(home, "Library", "Messages", "sendproof")
	}
	root, err := filepath.Abs(root)
	if err == nil {
		err = os.MkdirAll(root, 0o700)
	}
	if err != nil {
		return "", err
	}
	sweep(root)
	return os.MkdirTemp(root, folderPrefix)
}

// sweep removes old stagings. Failing to is no reason not to send.
func sweep(root string) {
	entries, _ := os.ReadDir(root)
	for _, e := range entries {
		info, err := e.Info()
		if err == nil && e.IsDir() && strings.HasPrefix(e.Name(), folderPrefix) && time.Since(info.ModTime()) > keepCopies {
			staging{folder: filepath.Join(root, e.Name())}.remove()
		}
	}
}

func copyFile(to, from string) error {
	// Opening a pipe would block, so look first.
	if info, err := os.Stat(from); err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close())
}

// withoutPath takes the name out of a file's error, since errors get logged.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return withoutPath(pathErr.Err)
	}
	return err
}
