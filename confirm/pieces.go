package confirm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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
		for _, s := range splits(text) {
			pieces = append(pieces,
				ticket.Piece{Kind: ticket.Words, Digest: ticket.TextDigest(s.words)},
				ticket.Piece{Kind: ticket.Link, Digest: ticket.TextDigest(s.link)})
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

type split struct{ words, link string }

// splits returns the ways in which Messages may store a normalised text as two
// rows, to give a link at either end a preview of its own.
func splits(text string) []split {
	const gaps = " \n"
	first, last := strings.IndexAny(text, gaps), strings.LastIndexAny(text, gaps)
	if first < 0 {
		return nil
	}
	var found []split
	for _, s := range []split{
		{words: strings.TrimSpace(text[first:]), link: text[:first]},
		{words: strings.TrimSpace(text[:last]), link: text[last+1:]},
	} {
		isLink := strings.HasPrefix(s.link, "http://") || strings.HasPrefix(s.link, "https://")
		// One row must never pass for both halves, nor one pair for two splits.
		if isLink && s.words != s.link && !slices.Contains(found, split{words: s.link, link: s.words}) {
			found = append(found, s)
		}
	}
	return found
}
