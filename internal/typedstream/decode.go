// Package typedstream reads and writes an archived NSAttributedString, the form
// in which Messages stores a message's body.
//
// The text is the first value in the archive, so [Decode] follows the grammar only
// that far. It never searches for a marker: any marker can also occur inside the
// text. [DecodeBody] goes on through the attributes behind it.
package typedstream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf8"
)

// header is stream version 4, the little-endian signature and system 1000.
const header = "\x04\x0bstreamtyped\x81\xe8\x03"

// One of these nearly always lies between the header and the text's length.
const (
	plainOpening = "\x84\x01@\x84\x84\x84\x12NSAttributedString\x00\x84\x84\x08NSObject\x00\x85" +
		"\x92\x84\x84\x84\x08NSString\x01\x94\x84\x01+"
	mutableOpening = "\x84\x01@\x84\x84\x84\x19NSMutableAttributedString\x00\x84\x84\x12NSAttributedString\x00\x84\x84\x08NSObject\x00\x85" +
		"\x92\x84\x84\x84\x0fNSMutableString\x01\x84\x84\x08NSString\x01\x95\x84\x01+"
)

const (
	tagFirst = 0x80 // bytes from here to tagLast are never plain integers
	tagInt16 = 0x81
	tagInt32 = 0x82
	tagFloat = 0x83
	tagNew   = 0x84
	tagNil   = 0x85
	tagEnd   = 0x86
	tagInt64 = 0x87
	tagLast  = 0x91

	firstReference = 0x92 // names entry 0 of a table
)

// maxNames bounds the shared strings ahead of the text. Real bodies have at
// most seven, so a one-byte reference reaches all of them.
const maxNames = 32

var (
	errHeader    = errors.New("typedstream: not a typedstream archive")
	errTruncated = errors.New("typedstream: archive ends early")
	errMalformed = errors.New("typedstream: archive is malformed")
	errNotBody   = errors.New("typedstream: archive does not hold an attributed string")
	errEncoding  = errors.New("typedstream: text is not UTF-8")
)

// Decode returns the text of an archived attributed string. It allocates
// little more than that text, and its errors hold nothing of the input.
func Decode(archive []byte) (string, error) {
	text, err := textOf(archive)
	return string(text), err
}

// textOf is like [Decode], but returns the part of archive that holds the text.
func textOf(archive []byte) ([]byte, error) {
	text, _, err := cutText(archive)
	if !utf8.Valid(text) {
		return nil, errEncoding
	}
	return text, err
}

// cutText returns the bytes of the text, and the rest of the archive behind it.
func cutText(archive []byte) (text, rest []byte, err error) {
	if !bytes.HasPrefix(archive, []byte(header)) {
		return nil, nil, errHeader
	}
	d := decoder{archive: archive, at: len(header)}
	d.skipToText()
	text = d.counted()
	if d.expect(tagEnd); d.err != nil {
		return nil, nil, d.err
	}
	return text, archive[d.at:], nil
}

// skipToText reads up to the length of the text. A search decodes every body, so
// the two usual ways to get there are compared whole.
func (d *decoder) skipToText() {
	for _, usual := range [...]string{plainOpening, mutableOpening} {
		if rest := d.archive[d.at:]; len(rest) >= len(usual) && string(rest[:len(usual)]) == usual {
			d.at += len(usual)
			return
		}
	}
	d.followGrammar()
}

func (d *decoder) followGrammar() {
	d.openObject("NSAttributedString", "NSMutableAttributedString")
	d.openObject("NSString", "NSMutableString")
	d.expectType("+")
}

// A decoder keeps its first error, after which every read yields zero values.
type decoder struct {
	archive []byte
	at      int
	names   [][]byte
	err     error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err, d.at = err, len(d.archive)
	}
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.archive)-d.at) {
		d.fail(errTruncated)
		return nil
	}
	d.at += int(n)
	return d.archive[d.at-int(n) : d.at]
}

// next reads one byte.
func (d *decoder) next() uint64 {
	if d.at == len(d.archive) {
		d.fail(errTruncated)
		return 0
	}
	d.at++
	return uint64(d.archive[d.at-1])
}

// fixed reads a little-endian integer of the given width in bytes.
func (d *decoder) fixed(width uint64) uint64 {
	var b [8]byte
	copy(b[:], d.take(width))
	return binary.LittleEndian.Uint64(b[:])
}

func (d *decoder) expect(tag uint64) {
	if d.next() != tag {
		d.fail(errMalformed)
	}
}

func (d *decoder) integer() uint64 {
	switch b := d.next(); {
	case b == tagInt16:
		return d.fixed(2)
	case b == tagInt32:
		return d.fixed(4)
	case b == tagInt64:
		return d.fixed(8)
	case tagFirst <= b && b <= tagLast:
		d.fail(errMalformed)
		return 0
	default:
		return b
	}
}

// counted reads a length and that many bytes.
func (d *decoder) counted() []byte { return d.take(d.integer()) }

// name reads a shared string: a new one, or a reference to an earlier one.
func (d *decoder) name() []byte {
	switch b := int(d.next()); {
	case b == tagNew && len(d.names) < maxNames:
		d.names = append(d.names, d.counted())
		return d.names[len(d.names)-1]
	case firstReference <= b && b < firstReference+len(d.names):
		return d.names[b-firstReference]
	default:
		d.fail(errMalformed)
		return nil
	}
}

func (d *decoder) expectType(code string) {
	if string(d.name()) != code {
		d.fail(errNotBody)
	}
}

// openObject reads up to the first value of an object of one of two classes.
func (d *decoder) openObject(plain, mutable string) {
	d.expectType("@")
	d.expect(tagNew) // the object
	d.expect(tagNew) // its class
	if class := d.name(); string(class) != plain && string(class) != mutable {
		d.fail(errNotBody)
	}
	for d.err == nil {
		d.integer() // the class's version
		switch b := d.next(); {
		case b == tagNew:
			d.name() // a superclass
		case b == tagNil || b >= firstReference:
			return
		default:
			d.fail(errMalformed)
		}
	}
}
