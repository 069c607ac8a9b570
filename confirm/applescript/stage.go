package applescript

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// Messages reads a file some time after it has said OK, so a copy must outlive
// the send.
const keepCopies = 24 * time.Hour

const folderPrefix = "sendproof-"

// copyChunk is how many bytes are copied between two looks at the context.
const copyChunk = 1 << 20

// A staging is the copies of one message's files, in a folder of their own so
// that they can keep their names. The check finds a file by its name.
type staging struct {
	folder string
	paths  []string
}

// stage copies all of the files, or none.
func (s Sender) stage(ctx context.Context, files []string) (staged staging, err error) {
	if len(files) == 0 {
		return staged, nil
	}
	if staged.folder, err = s.newFolder(); err != nil {
		return staged, fmt.Errorf("there is nowhere to copy the files for Messages (%w): give Full Disk Access to the app that launched this program, or set StageDir", err)
	}
	for i, path := range files {
		staged.paths = append(staged.paths, filepath.Join(staged.folder, filepath.Base(path)))
		if err := copyFile(ctx, staged.paths[i], path); err != nil {
			staged.remove()
			if ctx.Err() != nil {
				return staged, fmt.Errorf("the send ended while its files were copied for Messages: %w", context.Cause(ctx))
			}
			return staged, fmt.Errorf("the file at index %d could not be copied for Messages (%w): check that it is there and readable", i, withoutPath(err))
		}
	}
	return staged, nil
}

// remove leaves what it cannot remove to a later sweep.
func (s staging) remove() { _ = os.RemoveAll(s.folder) }

// stageRoot returns StageDir or its default, as an absolute path.
func (s Sender) stageRoot() (string, error) {
	if s.StageDir != "" {
		return filepath.Abs(s.StageDir)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(home, "Library", "Messages", "sendproof"))
}

func (s Sender) newFolder() (string, error) {
	root, err := s.stageRoot()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(root, folderPrefix)
}

func copyFile(ctx context.Context, to, from string) error {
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
	return cmp.Or(copyUntilDone(ctx, out, in), out.Close())
}

func copyUntilDone(ctx context.Context, out io.Writer, in io.Reader) error {
	for ctx.Err() == nil {
		if _, err := io.CopyN(out, in, copyChunk); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// withoutPath takes the name out of a file's error, since errors get logged.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return withoutPath(pathErr.Err)
	}
	return err
}
