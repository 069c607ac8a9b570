package typedstream

import (
	"bytes"
	"strconv"
)

// An archive can refer to one thing many times. These limits keep the work and the
// memory in proportion to its length, and lie far beyond any real body.
const (
	maxDepth      = 16
	maxEntries    = 1 << 16 // in each of its two tables
	maxTypeBytes  = 64
	maxAttributes = 64 // of one run
	maxGUIDBytes  = 128
)

// An object is as much of any archived object as a string, a number or a
// dictionary needs.
type object struct {
	text   []byte
	number int64     // its last integer
	items  []*object // the objects in it
}

// An objectReader follows the whole grammar. Strings and objects are written once,
// and then named by their place in a table.
type objectReader struct {
	decoder
	strings [][]byte
	objects []*object // classes and C strings have places here too
}

func (r *objectReader) accept(tag byte) bool {
	found := r.at < len(r.archive) && r.archive[r.at] == tag
	if found {
		r.at++
	}
	return found
}

// reference reads a place in a table of n entries. It is signed, and counts from -110.
func (r *objectReader) reference(n int) (place int, ok bool) {
	switch {
	case r.accept(tagInt16):
		place = int(int16(r.fixed(2)))
	case r.accept(tagInt32):
		place = int(int32(r.fixed(4)))
	default:
		place = int(int8(r.next()))
	}
	if place += 0x100 - firstReference; place < 0 || place >= n {
		r.fail(errMalformed)
	}
	return place, r.err == nil
}

func (r *objectReader) sharedString() []byte {
	if len(r.strings) < maxEntries && r.accept(tagNew) {
		r.strings = append(r.strings, r.counted())
		return r.strings[len(r.strings)-1]
	}
	if place, ok := r.reference(len(r.strings)); ok {
		return r.strings[place]
	}
	return nil
}

// reserve gives a new object its place.
func (r *objectReader) reserve() *object {
	if len(r.objects) == maxEntries {
		r.fail(errMalformed)
	}
	r.objects = append(r.objects, new(object))
	return r.objects[len(r.objects)-1]
}

// known reads nil, or the name of an earlier object.
func (r *objectReader) known() *object {
	if !r.accept(tagNil) {
		if place, ok := r.reference(len(r.objects)); ok {
			return r.objects[place]
		}
	}
	return &nothing
}

// nothing stands for nil. It is only read.
var nothing object

// class reads a class and its superclasses.
func (r *objectReader) class() {
	for r.accept(tagNew) {
		r.reserve()
		r.sharedString() // its name
		r.integer()      // its version
	}
	r.known()
}

func (r *objectReader) object(depth int) *object {
	if !r.accept(tagNew) {
		return r.known()
	}
	if depth > maxDepth {
		r.fail(errMalformed)
	}
	o := r.reserve()
	for r.class(); r.err == nil && !r.accept(tagEnd); {
		r.values(o, depth)
	}
	return o
}

// values reads a string of type codes, and a value for each into o.
func (r *objectReader) values(o *object, depth int) {
	codes := r.sharedString()
	if len(codes) > maxTypeBytes {
		r.fail(errMalformed)
	}
	for len(codes) > 0 && r.err == nil {
		code := codes[0]
		switch codes = codes[1:]; code {
		case '@':
			o.items = append(o.items, r.object(depth+1))
		case '+':
			o.text = r.counted()
		case 's', 'S', 'i', 'I', 'l', 'L', 'q', 'Q':
			o.number = int64(r.integer())
		case 'c', 'C', 'B':
			o.number = int64(r.next())
		case 'f':
			r.skipFloat(4)
		case 'd':
			r.skipFloat(8)
		case '*':
			r.skipCString()
		case '[': // of bytes, such as [582c]
			count, rest, _ := bytes.Cut(codes, []byte("c]"))
			n, err := strconv.ParseUint(string(count), 10, 32)
			if codes = rest; err != nil {
				r.fail(errMalformed)
			}
			r.take(n)
		case '{': // such as {_NSRange=QQ}, whose fields follow like any values
			_, codes, _ = bytes.Cut(codes, []byte("="))
		case '}':
		default:
			r.fail(errMalformed)
		}
	}
}

// skipFloat skips a number of this width, which is written as an integer if it is one.
func (r *objectReader) skipFloat(width uint64) {
	if r.accept(tagFloat) {
		r.take(width)
	} else {
		r.integer()
	}
}

func (r *objectReader) skipCString() {
	if r.accept(tagNew) {
		r.reserve()
		r.sharedString()
	} else {
		r.known()
	}
}
