package reader

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/reader/internal/store"
)

// An Attachment is a file that a message carries.
type Attachment struct {
	Name   string `json:"name"`
	Type   string `json:"type,omitempty"` // MIME
	Bytes  int64  `json:"bytes"`
	Failed bool   `json:"failed,omitempty"` // its transfer failed

	// Path is where Messages keeps the file, or empty if it has not said yet. The
	// file may be only in iCloud.
	Path string `json:"path,omitempty"`
}

// LogValue keeps the file's name out of slog.
func (a Attachment) LogValue() slog.Value {
	return slog.GroupValue(slog.String("type", a.Type), slog.Int64("bytes", a.Bytes))
}

func presentAttachments(stored []store.Attachment) (all []Attachment) {
	for _, a := range stored {
		all = append(all, Attachment{Name: a.Name, Type: a.Type, Bytes: a.Bytes, Failed: a.Failed, Path: inHome(a.Path)})
	}
	return all
}

// hasFailed reports a failed transfer. Its row is then no evidence of success,
// however it is marked.
func hasFailed(files []Attachment) bool {
	return slices.ContainsFunc(files, func(a Attachment) bool { return a.Failed })
}

// inHome puts the home folder in place of the ~ that a stored path begins with.
func inHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); ok && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
