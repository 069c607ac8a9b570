package reader

import (
	"context"
	"strings"

	"github.com/sendproof/sendproof/handle"
)

// An index finds the stored spellings that might match an address, which SQL
// cannot do. It holds nothing else, so that all else is read fresh.
type index struct {
	source string              // every handle.id, joined by line breaks
	byKey  map[string][]string // slices of source, by handle.Handle.Key
}

// spellings returns the values of handle.id that could match h.
func (s *session) spellings(ctx context.Context, h handle.Handle) ([]string, error) {
	if !s.indexFresh {
		// Most commits leave the handles alone. Fetching them as one value
		// proves that at a fraction of the cost of fetching them as rows.
		source, err := value[string](ctx, s, "SELECT ifnull(group_concat(id, '\n'), '') FROM handle")
		if err != nil {
			return nil, err
		}
		if source != s.index.source {
			*s.index = newIndex(source)
		}
		s.indexFresh = true
	}
	return s.index.byKey[h.Key()], nil
}

func newIndex(source string) index {
	ix := index{source, map[string][]string{}}
	seen := map[string]bool{} // a number has one row for each service
	for id := range strings.SplitSeq(source, "\n") {
		if h, err := handle.Parse(id); err == nil && !seen[id] {
			seen[id] = true
			ix.byKey[h.Key()] = append(ix.byKey[h.Key()], id)
		}
	}
	return ix
}
