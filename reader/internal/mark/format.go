package mark

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
)

const (
	format1 = "m1.%d.%d.%d.%d." // and then the GUID
	prefix2 = "m2."

	maxBytes1, maxBytes2 = 2048, 4096
)

var text = base64.RawURLEncoding

// String returns the mark: in format 1 if that can hold it, and otherwise in format 2.
func (p Progress) String() string {
	if p.Floor == p.Newest && !p.ByDate && p.Before == (Witness{}) && p.Edits.Floor == 0 &&
		len(p.Told)+len(p.Met)+len(p.Late)+len(p.Edits.Known) == 0 {
		return fmt.Sprintf(format1, p.ID, p.Newest, p.Through, p.Cutoff) + text.EncodeToString([]byte(p.GUID))
	}
	c := coder{writing: true}
	p.code(&c)
	return prefix2 + text.EncodeToString(append(c.data, p.GUID...))
}

// Parse reads a mark, and reports whether String could have written it.
func Parse(s string) (p Progress, ok bool) {
	// What cannot be read stays zero, and so makes another mark.
	if encoded, is2 := strings.CutPrefix(s, prefix2); is2 && len(s) <= maxBytes2 {
		var c coder
		c.data, _ = text.DecodeString(encoded)
		p.code(&c)
		p.GUID = string(c.data)
	} else if len(s) <= maxBytes1 {
		_, _ = fmt.Sscanf(s, format1, &p.ID, &p.Newest, &p.Through, &p.Cutoff)
		guid, _ := text.DecodeString(s[strings.LastIndexByte(s, '.')+1:])
		p.GUID, p.Floor = string(guid), p.Newest
	}
	if p.String() != s || p.ID < 0 {
		return Progress{}, false
	}
	return p, true
}

// code goes through the fields of format 2 in their order, up to the GUID.
func (p *Progress) code(c *coder) {
	c.numbers(&p.ID, &p.Newest, &p.Floor, &p.Through, &p.Cutoff, &p.Reached.Date, &p.Reached.ID, &p.Edits.Floor, &p.Before.ID)
	c.hash(&p.Before.GUID)
	c.flag(&p.ByDate)
	list(c, &p.Told, maxTold, func(t *Told) {
		c.numbers(&t.Date)
		c.hash(&t.GUID)
	})
	list(c, &p.Met, 2*maxTold, c.hash)
	list(c, &p.Late, maxLate, func(l *Late) {
		c.numbers(&l.ID, &l.Date, &l.Until)
		c.hash(&l.GUID)
		c.flag(&l.Likely)
		c.flag(&l.Old)
	})
	list(c, &p.Edits.Known, maxEdits, func(e *Edit) {
		c.numbers(&e.Date)
		c.hash(&e.GUID)
	})
	guidLength := int64(len(p.GUID)) // so that a mark that was cut short is refused
	c.numbers(&guidLength)
}

// A coder appends values to its data, or else takes them off its front. Each is a
// signed varint.
type coder struct {
	writing bool
	data    []byte
}

func (c *coder) numbers(values ...*int64) {
	for _, v := range values {
		if c.writing {
			c.data = binary.AppendVarint(c.data, *v)
		} else if read, n := binary.Varint(c.data); n > 0 {
			*v, c.data = read, c.data[n:]
		}
	}
}

func (c *coder) hash(h *Hash) {
	n := int64(*h)
	if c.numbers(&n); !c.writing {
		*h = Hash(n)
	}
}

func (c *coder) flag(b *bool) {
	var n int64
	if *b {
		n = 1
	}
	if c.numbers(&n); !c.writing {
		*b = n != 0
	}
}

func list[T any](c *coder, items *[]T, limit int64, each func(*T)) {
	n := int64(len(*items))
	if c.numbers(&n); !c.writing && n > 0 {
		*items = make([]T, min(n, limit))
	}
	for i := range *items {
		each(&(*items)[i])
	}
}
