package ticket

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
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

// Contests reports whether a row that carries piece p of a later send could as
// well be a late row of c, which is another message that shares a half with it.
//
// The same text again is no such case: the person has asked for that repeat. Nor
// are later words that are all of c's text, since their link vouches for them.
func (c *Contents) Contests(later *Contents, p Piece) bool {
	i := slices.IndexFunc(c.Pieces, func(own Piece) bool { return own.Digest == p.Digest })
	if i < 0 || c.Pieces[0] == later.Pieces[0] || !c.Pieces[i].IsHalf() && p.Kind != Link {
		return false
	}
	const wholeText = 0
	return slices.Contains(c.Undecided(), i) && len(c.Carriers(i)) == 0 && len(c.Carriers(wholeText)) == 0
}
