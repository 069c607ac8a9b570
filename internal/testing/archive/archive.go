// Package archive writes bodies with attributes, as Messages stores them.
package archive

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// A Run is a stretch of a body's text, with its attributes.
type Run struct {
	Text       string
	Part       int    // the number of its bubble
	File       string // an attachment's GUID
	Transcript string
}

// Of returns the attributedBody that has these runs. Unlike Apple's archiver it
// spells every name out each time, which the format allows.
func Of(runs ...Run) []byte {
	var text, attributes string
	for i, run := range runs {
		entries := []string{str("__kIMMessagePartAttributeName") + object("NSNumber", name("q")+integer(run.Part))}
		if run.File != "" {
			entries = append(entries, str("__kIMFileTransferGUIDAttributeName")+str(run.File))
		}
		if run.Transcript != "" {
			entries = append(entries, str("IMAudioTranscription")+str(run.Transcript))
		}
		dictionary := name("i") + integer(len(entries)) + strings.Join(entries, "")
		text += run.Text
		attributes += name("iI") + integer(i+1) + integer(len(utf16.Encode([]rune(run.Text)))) + object("NSDictionary", dictionary)
	}
	return []byte("\x04\x0bstreamtyped\x81\xe8\x03" + object("NSAttributedString", str(text)+attributes))
}

func object(class, values string) string {
	return name("@") + "\x84\x84" + name(class) + "\x00\x85" + values + "\x86"
}

func str(s string) string { return object("NSString", name("+")+integer(len(s))+s) }

func name(s string) string { return "\x84" + integer(len(s)) + s }

func integer(n int) string {
	if n < 0x80 {
		return string([]byte{byte(n)})
	}
	return string(binary.LittleEndian.AppendUint32([]byte{0x82}, uint32(n)))
}
