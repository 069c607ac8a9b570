package abcddb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/reader/contacts/internal/people"
)

// cardKinds are the records that are cards, and not lists or containers. Their
// numbers differ between releases.
const cardKinds = `SELECT Z_ENT FROM Z_PRIMARYKEY WHERE Z_NAME IN ('ABCDContact', 'ABCDSubscribedContact')`

func readCards(ctx context.Context, tx *sql.Tx) (*people.Index, error) {
	query, err := cardsQuery(ctx, tx)
	if err != nil {
		return nil, err
	}
	byID := map[int64]*people.Card{}
	rows, err := tx.QueryContext(ctx, query)
	cards, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (*people.Card, error) {
		var id int64
		c := new(people.Card)
		err := rows.Scan(&id, &c.IsCompany, &c.IsOwner, &c.Title, &c.First, &c.Middle, &c.Last, &c.Suffix, &c.Nickname, &c.Organization)
		byID[id] = c
		return c, err
	})
	if err != nil {
		return nil, err
	}

	addresses := func(c *people.Card) *[]people.Field { return &c.Addresses }
	for _, table := range []struct {
		name, value string
		fields      func(*people.Card) *[]people.Field
	}{
		{"ZABCDPHONENUMBER", "ZFULLNUMBER", addresses},
		{"ZABCDEMAILADDRESS", "ZADDRESS", addresses},
		{"ZABCDRELATEDNAME", "ZNAME", func(c *people.Card) *[]people.Field { return &c.Relations }},
	} {
		fields, err := readFields(ctx, tx, table.name, table.value)
		if err != nil {
			return nil, err
		}
		for _, f := range fields {
			if card := byID[f.card]; card != nil {
				*table.fields(card) = append(*table.fields(card), f.Field)
			}
		}
	}
	return people.NewIndex(cards), nil
}

// cardsQuery returns the query for the cards, fitted to the columns that the store has.
func cardsQuery(ctx context.Context, tx *sql.Tx) (string, error) {
	var hasCards bool
	if err := tx.QueryRowContext(ctx, `SELECT EXISTS (`+cardKinds+`)`).Scan(&hasCards); err != nil {
		return "", err
	}
	if !hasCards {
		return "", errors.New("it does not say which of its records are cards")
	}
	rows, err := tx.QueryContext(ctx, `SELECT name FROM pragma_table_info('ZABCDRECORD')`)
	columns, err := sqlite.Collect(rows, err, sqlite.One[string])
	optional := func(column string) string {
		if slices.Contains(columns, column) {
			return column
		}
		return "NULL"
	}
	selected := []string{
		`Z_PK`,
		`ifnull(` + optional("ZDISPLAYFLAGS") + `, 0) & 1`,
		`coalesce(` + optional("ZCONTAINERWHERECONTACTISME") + `, ` + optional("ZSOURCEWHERECONTACTISME") + `, 0) != 0`,
	}
	for _, name := range []string{
		optional("ZTITLE"), "ZFIRSTNAME", optional("ZMIDDLENAME"), "ZLASTNAME", optional("ZSUFFIX"), optional("ZNICKNAME"), optional("ZORGANIZATION"),
	} {
		selected = append(selected, `ifnull(`+name+`, '')`)
	}
	return `SELECT ` + strings.Join(selected, ", ") + ` FROM ZABCDRECORD WHERE +Z_ENT IN (` + cardKinds + `) ORDER BY Z_PK`, err
}

type storedField struct {
	people.Field
	card, order int64
}

// readFields returns a table's values, those of each card in the card's order.
func readFields(ctx context.Context, tx *sql.Tx, table, value string) ([]storedField, error) {
	// With the casts no scan can fail, and so quote a value in its error.
	rows, err := tx.QueryContext(ctx, `
		SELECT CAST(ifnull(ZOWNER, 0) AS INTEGER), CAST(ifnull(ZORDERINGINDEX, 0) AS INTEGER), ifnull(ZLABEL, ''), `+value+`
		FROM `+table+` WHERE +`+value+` != ''`)
	fields, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (f storedField, err error) {
		err = rows.Scan(&f.card, &f.order, &f.Label, &f.Value)
		return f, err
	})
	slices.SortStableFunc(fields, func(a, b storedField) int { return cmp.Or(cmp.Compare(a.card, b.card), cmp.Compare(a.order, b.order)) })
	return fields, err
}
