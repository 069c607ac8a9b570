package abcddb

import (
	"context"
	"database/sql"
	"strings"

	"github.com/sendproof/sendproof/internal/addressbook"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// children has the identifiers of children's accounts, in lower case.
type children map[string]bool

// readChildren takes each account that is marked as a child's, and all below it.
func readChildren(ctx context.Context, tx *sql.Tx) (children, error) {
	rows, err := tx.QueryContext(ctx, `
		WITH RECURSIVE marked (account, mark) AS (
			SELECT ZOWNER, ZVALUE FROM ZACCOUNTPROPERTY WHERE ZKEY = ?
			UNION
			SELECT Z_PK, mark FROM ZACCOUNT JOIN marked ON ZPARENTACCOUNT = account)
		SELECT ifnull(ZIDENTIFIER, ''), CAST(mark AS BLOB) FROM marked JOIN ZACCOUNT ON Z_PK = account`, addressbook.ChildKey)
	ids, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (id string, _ error) {
		var mark []byte
		if err := rows.Scan(&id, &mark); err != nil {
			return "", err
		}
		if isChild, err := addressbook.Unarchive(mark); !isChild {
			return "", err
		}
		return id, nil
	})
	found := children{}
	for _, id := range ids {
		found[strings.ToLower(id)] = id != ""
	}
	return found, err
}
