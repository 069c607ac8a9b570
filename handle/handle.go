package handle

import (
	"log/slog"
	"unique"
)

// A Handle is a phone number, short code, email address or business id.
//
// Handles are small, immutable and usable as map keys. The == operator compares
// cleaned spellings; [Match] compares addresses. The zero Handle names no
// address and matches nothing, itself included.
//
// Printing or logging a Handle shows its kind alone. Use [Handle.Address] for
// the address.
type Handle struct {
	kind kind

	// The text is behind a pointer because fmt does not call String for %d or
	// for an unexported field: it prints what reflection finds, and stops at
	// pointers. Interning keeps == meaningful.
	text unique.Handle[string]
}

// A kind is what a spelling shows itself to be, before any account is known.
type kind uint8

const (
	none       kind = iota
	plusNumber      // "+" and digits
	bareNumber      // digits: national, a short code, or dialled with an exit code
	email
	business
)

func (k kind) isNumber() bool { return k == plusNumber || k == bareNumber }

// A spelling is a Handle that has not been interned, so it can live on the stack.
type spelling struct {
	kind kind
	text string
}

func (h Handle) spelling() spelling { return spelling{h.kind, h.Address()} }

// Address returns the cleaned spelling, such as "+12673618369", "2673618369" or
// "sam@example.com". Parsing it gives h again. It is "" for the zero Handle.
func (h Handle) Address() string {
	if h.kind == none {
		return ""
	}
	return h.text.Value()
}

// keyDigits is how many final digits no rule rewrites: the rules change only
// the front of a number, and leave at least this many.
const keyDigits = 4

// Key returns an index key. Handles that match, under any account, have the
// same key; handles with the same key need not match.
//
// The key of a number is its last four digits, or all of them if it has fewer.
// The key of anything else is its address. Keys will not change between
// releases, so they and their hashes may be stored.
func (h Handle) Key() string {
	text := h.Address()
	if h.kind == plusNumber {
		text = text[len("+"):]
	}
	if h.kind.isNumber() {
		return text[max(0, len(text)-keyDigits):]
	}
	return text
}

// String returns the kind of address, such as "[phone number]", and never the
// address.
func (h Handle) String() string {
	switch h.kind {
	case plusNumber, bareNumber:
		return "[phone number]"
	case email:
		return "[email address]"
	case business:
		return "[business id]"
	}
	return "[no address]"
}

// GoString is like [Handle.String], for the %#v verb.
func (h Handle) GoString() string { return "handle.Handle{" + h.String() + "}" }

// LogValue is like [Handle.String], for package slog.
func (h Handle) LogValue() slog.Value { return slog.StringValue(h.String()) }
