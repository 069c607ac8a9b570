package contacts_test

import (
	"fmt"
	"testing"

	"github.com/sendproof/sendproof/internal/addressbook"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/bench"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader/contacts"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// manyCards returns the owner's card and others, each with a mobile number and an
// email address. One name in ten has an accent.
func manyCards(n int) []card {
	cards := []card{me("mother", "First5000 Last5000")}
	for i := 1; i < n; i++ {
		c := card{
			First: fmt.Sprint("First", i), Last: fmt.Sprint("Last", i), Account: iCloud,
			Mobile: fmt.Sprintf("(202) 555-%04d", i), Addresses: pairs("home", fmt.Sprintf("person%d@example.com", i)),
		}
		if i%10 == 1 {
			c.Last += "é"
		}
		cards = append(cards, c)
	}
	return cards
}

// bareRead scans the names and addresses of a store into strings, and keeps none.
func (m *mac) bareRead(store string) {
	db, err := sqlite.Open(m.path(store), "mode=ro")
	m.must(err)
	defer db.Close()
	for query, columns := range map[string]int{
		`SELECT Z_PK, ifnull(ZFIRSTNAME, ''), ifnull(ZLASTNAME, ''), ifnull(ZNICKNAME, ''), ifnull(ZORGANIZATION, '') FROM ZABCDRECORD`: 5,
		`SELECT ZOWNER, ZLABEL, ZFULLNUMBER FROM ZABCDPHONENUMBER`:                                                                      3,
		`SELECT ZOWNER, ZLABEL, ZADDRESS FROM ZABCDEMAILADDRESS`:                                                                        3,
	} {
		row := []any{new(int64), new(string), new(string), new(string), new(string)}[:columns]
		rows, err := db.Query(query)
		m.must(err)
		for rows.Next() {
			if err := rows.Scan(row...); err != nil {
				m.t.Fatal(err)
			}
		}
		m.must(rows.Err())
	}
}

// BenchmarkCalls times each call among 10,000 cards in Apple's schema, beside a
// history of 1,000 chats: on a new Book, and on one that has answered before.
func BenchmarkCalls(b *testing.B) {
	history := testbed.New(b)
	for i := range 1000 {
		chat := messagestest.Chat{Handles: []string{fmt.Sprintf("+1202555%04d", i*10)}}
		if i%10 == 1 {
			chat.Group, chat.Name = fmt.Sprint("iMessage;+;chat", i), fmt.Sprint("Group ", i)
		}
		history.Row(messagestest.Row{From: chat.Handles[0], Text: "hi"}, history.Chat(chat))
	}
	m, ctx := appleMac(b, history.Reader, manyCards(10_000)...), b.Context()

	for _, call := range []struct {
		name  string
		found func(*contacts.Book) bool
	}{
		{"Recipient", func(book *contacts.Book) bool { r, _ := book.Recipient(ctx, "Mom"); return r.To != "" }},
		{"Named", func(book *contacts.Book) bool { name, _ := book.Named(ctx, "+12025555000"); return name != "" }},
		{"Find", func(book *contacts.Book) bool { found, _ := book.Find(ctx, "fir last5000"); return len(found) == 1 }},
	} {
		b.Run(call.name, func(b *testing.B) {
			run := func(book *contacts.Book) {
				if !call.found(book) {
					b.Fatal("found nobody")
				}
			}
			bench.Race(b, 1,
				bench.Contender{Name: "bare", Run: func() { m.bareRead(addressbook.Store(iCloud.ID)) }},
				bench.Contender{Name: "first", Run: func() {
					book := contacts.New(m.library, history.Reader)
					defer book.Close()
					run(book)
				}},
				bench.Contender{Name: "later", Setup: func() { run(m.Book) }, Run: func() { run(m.Book) }})
		})
	}
}
