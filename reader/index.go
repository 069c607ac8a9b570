package reader

import (
	"context"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// An index finds the stored spellings that might match an address, which SQL
// cannot do. It holds nothing else, so that all else is read fresh.
//
// Most commits leave the handles alone, and the index stays as long as the
// pages of their table hold the same bytes. Comparing those costs a tenth of
// visiting the rows, and unlike a count it misses no change.
type index struct {
	pages string              // the table's page numbers, as a JSON array
	image string              // their bytes
	byKey map[string][]string // values of handle.id, by handle.Handle.Key
}

const (
	pagesSQL = "SELECT json_group_array(pageno) FROM dbstat WHERE name = 'handle'"
	imageSQL = `
		SELECT CAST((SELECT rootpage FROM sqlite_schema WHERE name = 'handle') || group_concat(page.data, '') AS BLOB)
		FROM json_each(?) CROSS JOIN sqlite_dbpage page ON page.pgno = json_each.value`
)

// spellings returns the values of handle.id that could match h.
func (s *session) spellings(ctx context.Context, h handle.Handle) ([]string, error) {
	if !s.indexFresh {
		// A new index has no pages and so no image, which is an error.
		if image, err := value[string](ctx, s, imageSQL, s.index.pages); err != nil || image != s.index.image {
			ix, err := s.newIndex(ctx)
			if err != nil {
				return nil, err
			}
			*s.index = ix
		}
		s.indexFresh = true
	}
	return s.index.byKey[h.Key()], nil
}

func (s *session) newIndex(ctx context.Context) (ix index, err error) {
	if ix.pages, err = value[string](ctx, s, pagesSQL); err != nil {
		return ix, err
	}
	if ix.image, err = value[string](ctx, s, imageSQL, ix.pages); err != nil {
		return ix, err
	}
	rows, err := s.query(ctx, "SELECT DISTINCT ifnull(id, '') FROM handle")
	ids, err := sqlite.Collect(rows, err, sqlite.One[string])
	ix.byKey = map[string][]string{}
	for _, id := range ids {
		if h, err := handle.Parse(id); err == nil {
			ix.byKey[h.Key()] = append(ix.byKey[h.Key()], id)
		}
	}
	return ix, err
}
