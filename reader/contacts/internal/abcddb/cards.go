package abcddb

import (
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

// fieldTables have the values of which a card can have several.
var fieldTables = []struct {
	name, value string
	of          func(*people.Card) *[]people.Field
}{
	{"ZABCDPHONENUMBER", "ZFULLNUMBER", func(c *people.Card) *[]people.Field { return &c.Phones }},
	{"ZABCDEMAILADDRESS", "ZADDRESS", func(c *people.Card) *[]people.Field { return &c.Emails }},
	{"ZABCDRELATEDNAME", "ZNAME", func(c *people.Card) *[]people.Field { return &c.Relations }},
}

func readCards(ctx context.Context, tx *sql.Tx) (*people.Index, error) {
	query, err := cardsQuery(ctx, tx)
	if err != nil {
		return nil, err
	}
	var cards []*people.Card
	byID := map[int64]*people.Card{}
	err = eachRow(ctx, tx, query, func(r row) {
		c := &people.Card{
			IsCompany: r.number(1)&1 != 0, IsOwner: r.number(2) != 0,
			Title: r.text(3), First: r.text(4), Middle: r.text(5), Last: r.text(6), Suffix: r.text(7),
			Nickname: r.text(8), Organization: r.text(9),
		}
		cards, byID[r.number(0)] = append(cards, c), c
	})
	if err != nil {
		return nil, err
	}
	for _, table := range fieldTables {
		err := eachRow(ctx, tx, `SELECT ZOWNER, ZORDERINGINDEX, +ZLABEL, +`+table.value+` FROM `+table.name, func(r row) {
			if card := byID[r.number(0)]; card != nil && r.text(3) != "" {
				fields := table.of(card)
				*fields = append(*fields, people.Field{Order: r.number(1), Label: r.text(2), Value: r.text(3)})
			}
		})
		if err != nil {
			return nil, err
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
	optional := func(names ...string) string {
		for _, name := range names {
			if slices.Contains(columns, name) {
				return name
			}
		}
		return "NULL"
	}
	// The plus sign spares the driver a look at each text's declared type, and
	// keeps SQLite to one pass over the table.
	selected := []string{
		"Z_PK", optional("ZDISPLAYFLAGS"), optional("ZCONTAINERWHERECONTACTISME", "ZSOURCEWHERECONTACTISME"),
		optional("ZTITLE"), "ZFIRSTNAME", optional("ZMIDDLENAME"), "ZLASTNAME", optional("ZSUFFIX"),
		optional("ZNICKNAME"), optional("ZORGANIZATION"),
	}
	return `SELECT +` + strings.Join(selected, `, +`) + ` FROM ZABCDRECORD WHERE +Z_ENT IN (` + cardKinds + `) ORDER BY Z_PK`, err
}

// A row has a query's values. NULL, and a value of another type, read as zero.
// Scanning into a typed value would be slower, and its error would quote the value.
type row []any

func (r row) text(column int) string  { s, _ := r[column].(string); return s }
func (r row) number(column int) int64 { n, _ := r[column].(int64); return n }

func eachRow(ctx context.Context, tx *sql.Tx, query string, f func(row)) error {
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, into := make(row, len(columns)), make([]any, len(columns))
	for i := range values {
		into[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		f(values)
	}
	return rows.Err()
}
