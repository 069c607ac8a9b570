package reader

import (
	"context"
	"errors"
	"os"
)

// A Report says what works. It holds nothing of anyone's messages.
type Report struct {
	Path     string `json:"path"`
	Found    bool   `json:"found"`           // there is a file at Path
	Readable bool   `json:"readable"`        // sends can be confirmed from it
	Fault    Fault  `json:"fault,omitempty"` // why not

	// Generation is the oldest macOS known to have the history's columns, such
	// as "10.11" or "15". The Mac itself may be newer.
	Generation string `json:"generation,omitempty"`
}

// generations names a column that each generation added, newest first.
var generations = []struct{ macOS, column string }{
	{"26", "message.ck_chat_id"},
	{"15", "message.schedule_type"},
	{"14", "message.fallback_hash"},
	{"13", "message.date_edited"},
	{"11", "message.thread_originator_guid"},
	{"10.15", "message.reply_to_guid"},
	{"10.13", "message.associated_message_type"},
	{"10.11", "message.guid"},
}

// Probe reports whether the history can be read, so that a host can ask for
// access before its first send. The Report is filled in as far as it got, also
// when there is an error.
func (r *Reader) Probe(ctx context.Context) (Report, error) {
	generation, err := read(ctx, r.checks, func(s *session) (string, error) {
		if _, err := s.lastRowID(ctx); err != nil {
			return "", err
		}
		i := 0
		for !s.schema.has(generations[i].column) { // the last is a required column
			i++
		}
		return generations[i].macOS, nil
	})
	_, statErr := os.Stat(r.path)
	report := Report{Path: r.path, Found: statErr == nil, Readable: err == nil, Generation: generation}
	report.Fault, _ = errors.AsType[Fault](err)
	return report, err
}
