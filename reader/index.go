package reader

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"hash/maphash"
)

// An index finds the handles and direct chats that might match an address,
// which SQL cannot do. It holds only row ids, so that all else is read fresh.
//
// Most commits leave the handles alone, and the index stays as long as the
// pages of their table hold the same bytes and no chat has been added. Hashing
// those pages costs far less than visiting the rows, and unlike a count it also
// shows a row that was changed.
type index struct {
	pages          string             // the handle table's page numbers, as a JSON array
	stamp          string             // their hashes, and the newest chat
	handles, chats map[string][]int64 // by address.key
}

// freshIndex returns the index, which it builds again if the history calls for that.
func (s *session) freshIndex(ctx context.Context) (*index, error) {
	if !s.memo.indexFresh && !s.indexHolds(ctx) {
		ix, err := s.newIndex(ctx)
		if err != nil {
			return nil, err
		}
		*s.index = ix
	}
	s.memo.indexFresh = true
	return s.index, nil
}

func (s *session) indexHolds(ctx context.Context) bool {
	if s.index.handles == nil {
		return false
	}
	stamp, err := s.stamp(ctx, s.index.pages)
	return err == nil && stamp == s.index.stamp
}

// stamp begins with the handle table's present root, in case it has moved.
func (s *session) stamp(ctx context.Context, pages string) (string, error) {
	return value[string](ctx, s, `
		SELECT concat(group_concat(blob_hash(page.data)), ' ', (SELECT ROWID || guid FROM chat ORDER BY ROWID DESC LIMIT 1))
		FROM (SELECT ? AS n UNION ALL SELECT value FROM json_each(?))
		CROSS JOIN sqlite_dbpage page ON page.pgno = n`, s.schema.handleRoot, pages)
}

var hashSeed = maphash.MakeSeed()

// blobHash is the SQL function blob_hash. Its values hold only in this process.
func blobHash(args []driver.Value) int64 {
	blob, _ := args[0].([]byte)
	return int64(maphash.Bytes(hashSeed, blob))
}

func (s *session) newIndex(ctx context.Context) (ix index, err error) {
	if ix.pages, err = value[string](ctx, s, "SELECT json_group_array(pageno) FROM dbstat WHERE name = 'handle'"); err != nil {
		return ix, err
	}
	if ix.stamp, err = s.stamp(ctx, ix.pages); err != nil {
		return ix, err
	}
	if ix.handles, err = s.byKey(ctx, "SELECT ROWID, id FROM handle WHERE id NOT NULL"); err != nil {
		return ix, err
	}
	ix.chats, err = s.byKey(ctx, "SELECT ROWID, "+chatIdentifier+" FROM chat WHERE "+isDirect)
	return ix, err
}

// byKey runs a query for row ids and their addresses.
func (s *session) byKey(ctx context.Context, query string) (map[string][]int64, error) {
	ids := map[string][]int64{}
	rows, err := s.query(ctx, query)
	return ids, each(rows, err, func(rows *sql.Rows) error {
		var id int64
		var stored string
		err := rows.Scan(&id, &stored)
		key := storedAddress(stored).key()
		ids[key] = append(ids[key], id)
		return err
	})
}
