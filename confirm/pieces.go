package confirm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/internal/ticket"
)

// piecesOf validates m and returns the digests by which its rows are known.
func piecesOf(m Message) ([]ticket.Piece, error) {
	if err := m.validate(); err != nil {
		return nil, err
	}
	var pieces []ticket.Piece
	if text := normalize(m.Text); text != "" {
		pieces = append(pieces, ticket.Piece{Kind: ticket.Text, Digest: ticket.TextDigest(text)})
		for _, s := range ticket.Splits(text) {
			pieces = append(pieces,
				ticket.Piece{Kind: ticket.Words, Digest: ticket.TextDigest(s.Words)},
				ticket.Piece{Kind: ticket.Link, Digest: ticket.TextDigest(s.Link)})
		}
	}
	firstFile := len(pieces)
	for i, path := range m.Files {
		p := ticket.Piece{Kind: ticket.File, Digest: ticket.FileDigest(fileName(path))}
		if twin := slices.Index(pieces[firstFile:], p); twin >= 0 {
			return nil, fmt.Errorf("the paths in Files[%d] and Files[%d] end in the same name, so the history could not tell them apart: rename one", twin, i)
		}
		pieces = append(pieces, p)
	}
	if len(pieces) == 0 {
		return nil, errors.New("the message is empty: give it text or a file")
	}
	return pieces, nil
}
