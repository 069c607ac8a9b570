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
// pages of their table hold the same bytes. Hashing those costs far less than
// visiting the rows, and unlike a count it also shows a row that was changed.
type index struct {
	pages  string              // the table's page numbers, as a JSON array
	hashes string              // of those pages
	byKey  map[string][]string // values of handle.id, by handle.Handle.Key
}

// spellings returns the values of handle.id that could match h.
func (s *session) spellings(ctx context.Context, h handle.Handle) ([]string, error) {
	if !s.indexFresh && !s.indexHolds(ctx) {
		ix, err := s.newIndex(ctx)
		if err != nil {
			return nil, err
		}
		*s.index = ix
	}
	s.indexFresh = true
	return s.index.byKey[h.Key()], nil
}

func (s *session) indexHolds(ctx context.Context) bool {
	if s.index.byKey == nil {
		return false
	}
	hashes, err := s.hashPages(ctx, s.index.pages)
	return err == nil && hashes == s.index.hashes
}

// hashPages begins with the table's present root, in case it has moved.
func (s *session) hashPages(ctx context.Context, pages string) (string, error) {
	return value[string](ctx, s, `
		SELECT group_concat(blob_hash(page.data))
		FROM (SELECT ? AS n UNION ALL SELECT value FROM json_each(?))
		CROSS JOIN sqlite_dbpage page ON page.pgno = n`, s.schema.handleRoot, pages)
}

func (s *session) newIndex(ctx context.Context) (ix index, err error) {
	if ix.pages, err = value[string](ctx, s, "SELECT json_group_array(pageno) FROM dbstat WHERE name = 'handle'"); err != nil {
		return ix, err
	}
	if ix.hashes, err = s.hashPages(ctx, ix.pages); err != nil {
		return ix, err
	}
	rows, err := s.query(ctx, "SELECT DISTINCT id FROM handle WHERE id NOT NULL")
	ids, err := sqlite.Collect(rows, err, sqlite.One[string])
	ix.byKey = map[string][]string{}
	for _, id := range ids {
		if h, err := handle.Parse(id); err == nil {
			ix.byKey[h.Key()] = append(ix.byKey[h.Key()], id)
		}
	}
	return ix, err
}
