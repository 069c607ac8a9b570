package approval

import (
	"crypto/sha256"
	"database/sql"
	"time"

	"github.com/sendproof/sendproof/internal/sqlite"
)

const maxGrant = 24 * time.Hour

type digest = [sha256.Size]byte

// A scope is what one of the owner's grants covers.
type scope struct {
	chat, capability, operation string
	resource                    digest
}

func scopeOf(r request) scope {
	return scope{r.chat, r.action.Capability, r.action.Operation, sha256.Sum256([]byte(r.action.Resource))}
}

// grants has the expiry of each stored grant, so that a covered call reads
// nothing. It cannot go stale, since no other Broker writes to the file.
type grants map[scope]time.Time

// cover ignores a grant with more time left than any can have, such as one made
// while the clock was far ahead.
func (g grants) cover(s scope, now time.Time) bool {
	left := g[s].Sub(now)
	return 0 < left && left <= maxGrant
}

// loadGrants relies on revokeOtherOwners having left only the owner's.
func (l *ledger) loadGrants() (grants, error) {
	loaded := grants{}
	rows, err := l.db.Query("SELECT chat, capability, operation, resource_hash, expires FROM approval_grants")
	_, err = sqlite.Collect(rows, err, func(rows *sql.Rows) (s scope, err error) {
		var resource []byte
		var expires int64
		err = rows.Scan(&s.chat, &s.capability, &s.operation, &resource, &expires)
		copy(s.resource[:], resource)
		loaded[s] = time.Unix(0, expires)
		return s, err
	})
	return loaded, storeFailure(err)
}

func putGrant(owner digest, s scope, expires time.Time) write {
	return write{"INSERT OR REPLACE INTO approval_grants VALUES (?, ?, ?, ?, ?, ?)",
		[]any{owner[:], s.chat, s.capability, s.operation, s.resource[:], expires.UnixNano()}}
}

func revokeGrants(chat string, now time.Time) []write {
	return []write{
		{"INSERT INTO approval_events (at, kind, chat, reason) VALUES (?, 'grants.revoked', ?, 'cleared')", []any{now.UnixNano(), chat}},
		{"DELETE FROM approval_grants WHERE chat = ?", []any{chat}},
	}
}

func revokeOtherOwners(owner digest, now time.Time) []write {
	return []write{
		{`INSERT INTO approval_events (at, kind, reason) SELECT ?, 'grants.revoked', 'owner_changed'
			WHERE EXISTS (SELECT 1 FROM approval_grants WHERE owner_hash != ?)`, []any{now.UnixNano(), owner[:]}},
		{"DELETE FROM approval_grants WHERE owner_hash != ?", []any{owner[:]}},
	}
}
