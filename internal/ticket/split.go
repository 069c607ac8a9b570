package ticket

import (
	"slices"
	"strings"
)

// A Split is a text as two rows: a link from one of its ends, and the rest.
type Split struct{ Words, Link string }

// Splits returns the ways in which Messages may store a normalised text as two
// rows, to give a link at either end a preview of its own.
func Splits(text string) []Split {
	const gaps = " \n"
	first, last := strings.IndexAny(text, gaps), strings.LastIndexAny(text, gaps)
	if first < 0 {
		return nil
	}
	var found []Split
	for _, s := range []Split{
		{Words: strings.TrimSpace(text[first:]), Link: text[:first]},
		{Words: strings.TrimSpace(text[:last]), Link: text[last+1:]},
	} {
		isLink := strings.HasPrefix(s.Link, "http://") || strings.HasPrefix(s.Link, "https://")
		// One row must never pass for both halves, nor one pair for two splits.
		if isLink && s.Words != s.Link && !slices.Contains(found, Split{Words: s.Link, Link: s.Words}) {
			found = append(found, s)
		}
	}
	return found
}
