package typedstream

import (
	"encoding/binary"
	"math"
	"unicode/utf16"
)

// Encode archives text as an attributed string with no attributes.
func Encode(text string) []byte {
	b := []byte(header + plainOpening)
	b = appendInteger(b, len(text))
	b = append(b, text...)
	b = append(b, tagEnd)
	if text != "" {
		// One run over the whole text, with an empty dictionary.
		b = append(b, "\x84\x02iI\x01"...)
		b = appendInteger(b, len(utf16.Encode([]rune(text))))
		b = append(b, "\x92\x84\x84\x84\x0cNSDictionary\x00\x94\x84\x01i\x00\x86"...)
	}
	return append(b, tagEnd)
}

func appendInteger(b []byte, n int) []byte {
	switch {
	case n < tagFirst:
		return append(b, byte(n))
	case n <= math.MaxInt16:
		return binary.LittleEndian.AppendUint16(append(b, tagInt16), uint16(n))
	default:
		return binary.LittleEndian.AppendUint32(append(b, tagInt32), uint32(n))
	}
}
