package approval

import (
	"crypto/sha256"
	"database/sql"
	"maps"
	"strings"
	"time"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/sqlite"
)

const maxGrant = 24 * time.Hour

type digest = [sha256.Size]byte

// A scope is what one of the owner's grants covers.
type scope struct {
	chat, capability, operation string
	resource                    digest
}

// typedScope is the scope of r's resource, letter for letter.
func typedScope(r request) scope {
	return scope{r.chat, r.action.Capability, r.action.Operation, sha256.Sum256([]byte(r.action.Resource))}
}

// grantScope is the scope under which a grant for r is stored. It is the same
// for every spelling of a full address.
func grantScope(r request) scope {
	if a := &r.action; a.Capability == capSend || a.Capability == capRead && a.Operation == opReadConversation {
		a.Resource = cleanAddress(a.Resource)
	}
	return typedScope(r)
}

// cleanAddress returns the clean spelling of an email address, or of a number
// with + and its country code. It returns anything else as it is: a national
// number could be someone else's, and a host's sender may read a number with an
// extension, or a chat's GUID, otherwise than package handle does.
func cleanAddress(typed string) string {
	h, err := handle.Parse(typed)
	switch address := h.Address(); {
	case err != nil || strings.Contains(typed, ";"):
		return typed
	case strings.Contains(address, "@"):
		return address
	case strings.HasPrefix(address, "+") && !strings.ContainsAny(typed, "xX#,~"):
		return address
	}
	return typed
}

// grants has the expiry of each stored grant, so that a covered call reads
// nothing. It cannot go stale, since no other Broker writes to the file.
type grants map[scope]time.Time

// cover reports whether a grant covers r. One that was stored in format 1 has
// the address as it was typed.
func (g grants) cover(r request, now time.Time) bool {
	return g.live(typedScope(r), now) || g.live(grantScope(r), now)
}

// live ignores a grant with more time left than any can have, such as one made
// while the clock was far ahead.
func (g grants) live(s scope, now time.Time) bool {
	left := g[s].Sub(now)
	return 0 < left && left <= maxGrant
}

// prune forgets the grants that are not live.
func (g grants) prune(now time.Time) {
	maps.DeleteFunc(g, func(s scope, _ time.Time) bool { return !g.live(s, now) })
}

// pruneGrants does the same in the file. It leaves a damaged grant for loadGrants to report.
func pruneGrants(now time.Time) write {
	return write{"DELETE FROM approval_grants WHERE typeof(expires) = 'integer' AND (expires <= ? OR expires > ?)",
		[]any{now.UnixNano(), now.Add(maxGrant).UnixNano()}}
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
