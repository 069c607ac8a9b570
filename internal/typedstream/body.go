package typedstream

import (
	"bytes"
	"cmp"
	"unicode/utf16"
	"unicode/utf8"
)

// The attributes that matter here.
const (
	partKey       = "__kIMMessagePartAttributeName"
	fileKey       = "__kIMFileTransferGUIDAttributeName"
	transcriptKey = "IMAudioTranscription"
)

// A Body is the text of an archive, with what its attributes say.
type Body struct {
	Parts      []string // the text, cut wherever the number of its bubble changes
	Files      []string // the GUIDs of its attachments
	Transcript string   // of a voice message
}

// Glance returns the text of an archive, and whether it may have a transcript. It is
// for ruling out many archives quickly, and does not check that the text is UTF-8.
func Glance(archive []byte) (text []byte, mayHaveTranscript bool) {
	text, rest, _ := cutText(archive)
	return text, bytes.Contains(rest, []byte(transcriptKey))
}

// DecodeBody fails just when [Decode] does. Damage among the attributes loses only
// those from there on.
func DecodeBody(archive []byte) (body Body, err error) {
	text, err := textOf(archive)
	if err != nil {
		return body, err
	}
	var (
		r          = newRunReader(archive)
		part       *int64 // of the text from start to end
		start, end int
	)
	for end < len(text) {
		units, a, isNew := r.run()
		if r.err != nil {
			break
		}
		if a.part != nil && part != nil && *a.part != *part {
			body.Parts, start = append(body.Parts, string(text[start:end])), end
		}
		if isNew && len(a.file) > 0 {
			body.Files = append(body.Files, string(a.file))
		}
		if body.Transcript == "" && isNew && utf8.Valid(a.transcript) {
			body.Transcript = string(a.transcript)
		}
		part, end = cmp.Or(a.part, part), end+bytesOf(text[end:], units)
	}
	body.Parts = append(body.Parts, string(text[start:]))
	return body, nil
}

// bytesOf returns the length of the first so many UTF-16 units of text.
func bytesOf(text []byte, units uint64) (n int) {
	for counted := uint64(0); counted < units && n < len(text); {
		r, size := utf8.DecodeRune(text[n:])
		counted, n = counted+uint64(utf16.RuneLen(r)), n+size
	}
	return n
}

// attributes are those of one run of text.
type attributes struct {
	part             *int64
	file, transcript []byte
}

// A runReader reads the runs behind the text. Each has its length and the number of
// its dictionary, which follows if it is new.
type runReader struct {
	objectReader
	dictionaries []attributes
}

func newRunReader(archive []byte) *runReader {
	r := &runReader{objectReader: objectReader{decoder: decoder{archive: archive, at: len(header)}}}
	r.sharedString() // the root's type
	r.expect(tagNew)
	r.reserve()
	r.class()
	r.values(new(object), 0) // the text
	return r
}

func (r *runReader) run() (units uint64, a attributes, isNew bool) {
	if string(r.sharedString()) != "iI" {
		r.fail(errMalformed)
	}
	number, units := r.integer(), r.integer()
	if isNew = number == uint64(len(r.dictionaries))+1; isNew {
		var holder object
		if r.values(&holder, 0); len(holder.items) == 1 {
			r.dictionaries = append(r.dictionaries, attributesIn(holder.items[0]))
		}
	}
	if number == 0 || number > uint64(len(r.dictionaries)) {
		r.fail(errMalformed)
		return 0, a, false
	}
	return units, r.dictionaries[number-1], isNew
}

// attributesIn reads a dictionary, whose items are keys and values in turn.
func attributesIn(dictionary *object) (a attributes) {
	for items := dictionary.items[:min(len(dictionary.items), 2*maxAttributes)]; len(items) >= 2; items = items[2:] {
		switch value := items[1]; string(items[0].text) {
		case partKey:
			a.part = &value.number
		case fileKey:
			a.file = value.text[:min(len(value.text), maxGUIDBytes)]
		case transcriptKey:
			a.transcript = value.text
		}
	}
	return a
}
