package macos

import (
	"sync"
	"unicode/utf16"
)

const (
	utf8Encoding = 0x08000100
	doubleNumber = 13

	// The kinds of AXValue that hold two numbers.
	pointPair = 1
	sizePair  = 2

	// An app chooses the lengths of its texts. A Reader shows none this long.
	maxUnits = 1 << 16
)

// A nameCache keeps the string object for each attribute's name, for good.
type nameCache struct {
	mu    sync.Mutex
	names map[string]ref
}

func (s *system) name(name string) ref {
	c := &s.names
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names == nil {
		c.names = map[string]ref{}
	}
	if c.names[name] == 0 {
		c.names[name] = s.newString(0, name, utf8Encoding)
	}
	return c.names[name]
}

// drop releases an object, if there is one.
func (s *system) drop(r ref) {
	if r != 0 {
		s.release(r)
	}
}

// The app chooses the type of each value that it gives, and a call on the wrong
// type crashes. So each of these checks the type, and takes any other for absent.

func (s *system) is(r ref, kind func() typeID) bool { return r != 0 && s.typeOf(r) == kind() }

func (s *system) text(r ref) string {
	if !s.is(r, s.stringType) {
		return ""
	}
	units := make([]uint16, min(s.stringLength(r), maxUnits))
	if len(units) > 0 {
		s.stringUnits(r, cfRange{0, len(units)}, &units[0])
	}
	return string(utf16.Decode(units))
}

func (s *system) number(r ref) (x float64, ok bool) {
	ok = s.is(r, s.numberType) && s.numberValue(r, doubleNumber, &x)
	return x, ok
}

func (s *system) boolean(r ref) (value, ok bool) {
	if s.is(r, s.booleanType) {
		return s.booleanValue(r), true
	}
	x, ok := s.number(r)
	return x != 0, ok
}

func (s *system) pair(r ref, kind uint32) (xy [2]float64, ok bool) {
	ok = s.is(r, s.pairType) && s.pairValue(r, kind, &xy)
	return xy, ok
}

// items returns up to limit of an array's objects, which last as long as it does.
func (s *system) items(array ref, limit int) []ref {
	if !s.is(array, s.arrayType) {
		return nil
	}
	items := make([]ref, min(s.arrayLength(array), limit))
	for i := range items {
		items[i] = s.arrayItem(array, i)
	}
	return items
}
