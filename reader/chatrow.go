package reader

import (
	"cmp"
	"context"
	"database/sql"
	"strings"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// A chatRow is a row of the chat table.
type chatRow struct {
	id      int64
	guid    string
	name    string
	direct  bool
	junk    bool
	account handle.CallingCode // of the owner, in this chat
	with    address            // the spelling by which a person was found in it
}

// chatColumns is what scanChat reads.
const chatColumns = `ifnull(chat.ROWID, 0), ifnull(chat.guid, ''), ifnull({chat.display_name}, ''),
	` + isDirect + `, {chat.is_filtered} IS 2, ifnull({chat.account_login}, '')`

func scanChat(rows *sql.Rows, more ...any) (c chatRow, err error) {
	var login string
	err = rows.Scan(append([]any{&c.id, &c.guid, &c.name, &c.direct, &c.junk, &login}, more...)...)
	c.account = handle.AccountCode(login)
	return c, err
}

// chatRows runs a query for chatColumns.
func (s *session) chatRows(ctx context.Context, query string, args ...any) ([]chatRow, error) {
	rows, err := s.query(ctx, query, args...)
	return sqlite.Collect(rows, err, func(rows *sql.Rows) (chatRow, error) { return scanChat(rows) })
}

func byID(a, b chatRow) int { return cmp.Compare(a.id, b.id) }

// isFor reports whether the chat's GUID names this service, or all of them.
func (c chatRow) isFor(service string) bool {
	named, _, _ := strings.Cut(c.guid, ";")
	return named == service || named == chatdb.AnyService
}
