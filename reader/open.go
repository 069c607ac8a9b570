package reader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sendproof/sendproof/reader/internal/find"
)

// ErrNoMessage is returned for a GUID that is no message's, or a deleted one's.
var ErrNoMessage = errors.New("reader: no such message: give the GUID of one from a page or an event")

// Message returns the message with a GUID, as a page shows it.
func (r *Reader) Message(ctx context.Context, guid string) (Message, error) {
	if len(guid) > maxChatGUID {
		return Message{}, ErrNoMessage
	}
	return read(ctx, r, r.browsing, func(v find.View) (Message, error) {
		id := v.RowID(guid)
		row, _ := v.FullRow(id)
		chat, held := v.Place(id).ChatIn(nil)
		if !row.IsMessage || !held {
			return Message{}, ErrNoMessage
		}
		m := presentMessage(v, find.Row{FullRow: row, Chat: chat})
		m.Reactions = reactionsTo(v, guid)[guid]
		return m, nil
	})
}

var (
	errNoFile    = fmt.Errorf("reader: %w: the attachment may be only in iCloud: open it in Messages, which downloads it", fs.ErrNotExist)
	errElsewhere = errors.New("reader: the attachment is no ordinary file in Messages' own folder, so it is not opened: look at it in Messages")
)

// OpenAttachment opens an attachment's file for reading. A history can name any path,
// so it opens only an ordinary file below ~/Library/Messages, or below the folder
// Attachments beside the history, and follows no link out of there.
//
// A file that is not on this computer is [fs.ErrNotExist]. No error has the path.
func (r *Reader) OpenAttachment(a Attachment) (*os.File, error) {
	if a.Path == "" {
		return nil, errNoFile
	}
	beside, _ := filepath.Abs(filepath.Join(filepath.Dir(r.path), "Attachments"))
	for _, folder := range []string{inHome("~/Library/Messages"), beside} {
		name, err := filepath.Rel(folder, a.Path)
		if err != nil || !filepath.IsAbs(folder) || !filepath.IsLocal(name) {
			continue
		}
		switch f, err := openOrdinary(folder, name); {
		case err == nil:
			return f, nil
		case errors.Is(err, fs.ErrNotExist):
			return nil, errNoFile
		case errors.Is(err, fs.ErrPermission):
			return nil, fmt.Errorf("reader: open an attachment: %w: give Full Disk Access to the app that launched this program", ErrDenied)
		}
	}
	return nil, errElsewhere
}

func openOrdinary(folder, name string) (*os.File, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() { // opening a pipe would block
		return nil, errElsewhere
	}
	return root.Open(name)
}
