package applescript

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// sweep removes what earlier sends left of their messages, in any process.
// Failing to is no reason not to send.
func (s Sender) sweep() {
	removeOld(os.TempDir(), envelopePrefix, 0, keepEnvelopes)
	if root, err := s.stageRoot(); err == nil {
		removeOld(root, folderPrefix, fs.ModeDir, keepCopies)
	}
}

// removeOld removes the entries of dir that have this prefix and type, and have
// not changed for longer than keep.
func removeOld(dir, prefix string, fileType fs.FileMode, keep time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), prefix) || e.Type() != fileType {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.RemoveAll(filepath.Join(dir, e.Name()))
		}
	}
}
