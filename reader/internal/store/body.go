package store

import (
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/typedstream"
	"github.com/sendproof/sendproof/reader/internal/fold"
)

// A Body is what a row says. One row can be several bubbles, each a text or a file.
type Body struct {
	Texts      []string // of each bubble that has one
	HasFile    bool     // it has the place of one
	Transcript string
	Damaged    bool // its text could not be decoded

	places int      // how many files it has the place of
	files  []string // the GUIDs of the attachments that it names
}

// SaysTheSame reports whether two bodies have the same texts, and both or neither a file.
func (b Body) SaysTheSame(other Body) bool {
	return slices.Equal(b.Texts, other.Texts) && b.HasFile == other.HasFile && !b.Damaged && !other.Damaged
}

// Body decodes the row's body.
func (r Row) Body() Body { return decodeBody(r.text, r.archive) }

// decodeBody takes the words from text if the row has that, and all else from
// its attributedBody.
func decodeBody(text, archive []byte) Body {
	archived, err := typedstream.DecodeBody(archive)
	b := Body{Transcript: archived.Transcript, files: archived.Files, Damaged: err != nil && len(archive) > 0 && len(text) == 0}
	parts := archived.Parts
	if len(text) > 0 && string(text) != strings.Join(parts, "") {
		parts = []string{string(text)}
	}
	for _, part := range parts {
		b.places += strings.Count(part, chatdb.FilePlace)
		b.Texts = slices.AppendSeq(b.Texts, strings.SplitSeq(part, chatdb.FilePlace))
	}
	b.HasFile = b.places > 0
	b.Texts = slices.DeleteFunc(b.Texts, func(text string) bool { return text == "" })
	return b
}

// callHasWords tests a row for the words in ?8. Each argument has its cost, so it
// passes the last two only where they say something.
const callHasWords = `CASE WHEN message.text IS NULL AND {message.subject} IS NULL THEN has_words(?8, message.attributedBody)
	ELSE has_words(?8, message.attributedBody, message.text, {message.subject}) END`

// hasWords is the SQL function has_words.
func hasWords(args []driver.Value) int64 {
	words, archive := fold.Words(bytesOf(args[0])), bytesOf(args[1])
	var text, subject []byte
	if len(args) > 2 {
		text, subject = bytesOf(args[2]), bytesOf(args[3])
	}
	// Most rows are ruled out without their attributes.
	glued, mayHaveTranscript := typedstream.Glance(archive)
	if len(text) > 0 {
		glued = text
	}
	if !mayHaveTranscript && !words.AreIn(glued, subject) {
		return 0
	}
	if b := decodeBody(text, archive); words.AreIn([]byte(strings.Join(b.Texts, "\n")), []byte(b.Transcript), subject) {
		return 1
	}
	return 0
}

func bytesOf(v driver.Value) []byte {
	if s, ok := v.(string); ok {
		return []byte(s)
	}
	b, _ := v.([]byte)
	return b
}
