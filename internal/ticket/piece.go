package ticket

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
)

// MaxFiles is the most files that a message can have.
const MaxFiles = 100

// maxSplits is the most ways to split a text: at a link at either end.
const maxSplits = 2

// A Piece is something that one row can carry.
type Piece struct {
	Kind   Kind   `json:"kind"`
	Digest Digest `json:"digest"`
}

// Kind says what a piece is. A message's pieces come in this order: its Text,
// then each way to split that text as Words followed by Link, then its Files.
type Kind string

const (
	Text  Kind = "text"
	Words Kind = "words"
	Link  Kind = "link"
	File  Kind = "file"
)

// A Digest stands for a normalised text or file name.
type Digest [sha256.Size]byte

// TextDigest returns the digest of a text, or of its words or link.
func TextDigest(text string) Digest { return sha256.Sum256([]byte("text\x00" + text)) }

// FileDigest returns the digest of a file's name.
func FileDigest(name string) Digest { return sha256.Sum256([]byte("file\x00" + name)) }

// MarshalText writes the digest in hexadecimal.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return errors.New("a digest has the wrong length")
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// A Form is a set of pieces, by index, that together make up a part.
type Form []int

// A Part is the text or one file, as the forms in which it can be stored. The
// first form is the part whole, in one piece.
type Part []Form

// Parts returns the message's parts: its text, if any, then its files.
func (c *Contents) Parts() []Part {
	var parts []Part
	for i, p := range c.Pieces {
		switch p.Kind {
		case Text, File:
			parts = append(parts, Part{{i}})
		case Link:
			parts[0] = append(parts[0], Form{i - 1, i})
		}
	}
	return parts
}

// IsHalf reports whether the piece is the words or the link of a split text.
func (p Piece) IsHalf() bool { return p.Kind == Words || p.Kind == Link }
