package applescript

import (
	"cmp"
	"fmt"
	"os"
	"time"
)

// An envelope is the private file in which the script that sends gets the
// recipient, the text and the paths. Arguments would show in the process list.
// Its value is the file's path.
type envelope string

const envelopePrefix = "sendproof-message-"

// A script reads its envelope first of all, so one that is this old was left by
// a process that was killed. If it was not, its script fails before any send.
const keepEnvelopes = time.Minute

// newEnvelope writes each field after its length in bytes, as 8 digits. With no
// separator, nothing that a person wrote can pass for another field.
func newEnvelope(fields []string) (envelope, error) {
	var content []byte
	for _, field := range fields {
		content = fmt.Appendf(content, "%08d%s", len(field), field)
	}
	f, err := os.CreateTemp("", envelopePrefix) // which only the user can read
	if err != nil {
		return "", err
	}
	e := envelope(f.Name())
	_, err = f.Write(content)
	if err = cmp.Or(err, f.Close()); err != nil {
		e.remove()
	}
	return e, err
}

// remove leaves what it cannot remove to a later sweep.
func (e envelope) remove() { _ = os.Remove(string(e)) }
