package reader

import (
	"context"
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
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

// attachments leaves out the images of a link's preview, which are stored as
// attachments too.
func (s *session) attachments(ctx context.Context, message int64) ([]Attachment, error) {
	if s.schema.require(attachmentColumns) != nil {
		return nil, nil
	}
	rows, err := s.query(ctx, `
		SELECT ifnull(attachment.transfer_name, '') AS name, ifnull({attachment.mime_type}, ''),
			ifnull({attachment.total_bytes}, 0), {attachment.transfer_state} IS ?, ifnull({attachment.filename}, '')
		FROM message_attachment_join j JOIN attachment ON attachment.ROWID = j.attachment_id
		WHERE j.message_id = ? AND name NOT GLOB '*.pluginPayloadAttachment' ORDER BY j.attachment_id`,
		chatdb.TransferFailed, message)
	return sqlite.Collect(rows, err, func(rows *sql.Rows) (a Attachment, err error) {
		err = rows.Scan(&a.Name, &a.Type, &a.Bytes, &a.Failed, &a.Path)
		a.Path = inHome(a.Path)
		return a, err
	})
}

// inHome puts the home folder in place of the ~ that a stored path begins with.
func inHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); ok && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
