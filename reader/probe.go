package reader

import (
	"context"
	"errors"
	"os"

	"github.com/sendproof/sendproof/reader/internal/find"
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

// Probe reports whether the history can be read, so that a host can ask for
// access before its first send. The Report is filled in as far as it got, also
// when there is an error.
func (r *Reader) Probe(ctx context.Context) (Report, error) {
	generation, err := read(ctx, r, r.checks, func(v find.View) (string, error) {
		v.LastRowID() // so that damage shows
		return v.Generation(), nil
	})
	_, statErr := os.Stat(r.path)
	report := Report{Path: r.path, Found: statErr == nil, Readable: err == nil, Generation: generation}
	report.Fault, _ = errors.AsType[Fault](err)
	return report, err
}
