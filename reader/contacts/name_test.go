package contacts_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/addressbook"
)

func TestANameMatchesExactly(t *testing.T) {
	cards := []card{
		{First: "Alex", Last: "Chen", Nickname: "Ace", Company: "Initech", Mobile: "101"},
		{First: "Alexis", Last: "Park", Mobile: "102", Account: iCloud},
		{First: "Jake’s Mom", Mobile: "103"},
		{First: "Finn's", Last: "Dad", Mobile: "104"},
		{First: "José", Middle: "María", Last: "Müller", Mobile: "105"},
		{First: "Mary Ann", Last: "Lee", Mobile: "106"},
		{First: "Bea ❤️", Mobile: "107"},
		{First: "🔥", Mobile: "108"},
		{Company: "Luigi's Pizza", Mobile: "109"},
		{First: "Ann", Last: "A", Mobile: "110"},
		{First: "小明", Last: "王", Mobile: "111"},
		{Nickname: "Coach", Mobile: "112"},
		{Last: "Plumber", Mobile: "113"},
		{Middle: "Q", Last: "Zed", Mobile: "114"},
		{First: "Robert'); DROP TABLE ZABCDRECORD;--", Mobile: "115"},
		{Mobile: "116"},
	}
	eachSchema(t, cards, func(t *testing.T, m *mac) {
		for want, typed := range map[string][]string{
			"Alex Chen <101>":         {"Alex", "alex chen", " ALEX \t\u00A0Chen\n", "Ace", "Ａｌｅｘ", "\u202AAlex\u202C", "Alex\uFE0F"},
			"Alexis Park <102>":       {"Alexis"},
			"Jake’s Mom <103>":        {"jake's mom"},
			"José María Müller <105>": {"jose", "Jose\u0301 Muller", "jose maria muller"},
			"Mary Ann Lee <106>":      {"Mary Ann", "Mary❤️Ann"},
			"Bea ❤️ <107>":            {"Bea", "bea❤", "Bea 👩🏽‍🚀", "🇪🇸 Bea", "Bea 1️⃣", "Bea‼️"},
			"🔥 <108>":                 {"🔥"},
			"Luigi's Pizza <109>":     {"luigi’s pizza"},
			"小明 王 <111>":              {"王小明", "王 小明", "小明"},
			"Coach <112>":             {"coach"},
			"Plumber <113>":           {"Plumber"},

			"Robert'); DROP TABLE ZABCDRECORD;-- <115>": {"robert'); drop table zabcdrecord;--"},
			unknown: {
				"Al", "Ale", "Alex C", "Alex Park", "Alexander", // a prefix, or more
				"Chen", "Zed", "María", "王", "Chen Alex", // a last or middle name
				"Mom", "Dad", "Mary", "Pizza", "Luigi's", // one word of a name
				"Initech", "Anna", "Alex, Alexis", "❤️", "🍕", "", " ", "\u200B", "%", "A_ex", "\xff",
				"iMessage;-;+12025550101",
			},
		} {
			for _, name := range typed {
				m.expect(name, want)
			}
		}
	})
}

func TestTitlesAndSuffixesTellPeopleApart(t *testing.T) {
	home := pairs("home", "+12025550199")
	cards := []card{
		{First: "John", Last: "Roe", Mobile: "101", Addresses: home},
		{First: "John", Last: "Roe", Mobile: "102", Addresses: home},
		{Last: "Patel", Mobile: "103"},
	}
	eachSchema(t, cards, func(t *testing.T, m *mac) {
		m.exec(addressbook.Store(""), `UPDATE ZABCDRECORD SET ZSUFFIX = 'Jr.' WHERE Z_PK = 1;
			UPDATE ZABCDRECORD SET ZSUFFIX = 'Sr.' WHERE Z_PK = 2; UPDATE ZABCDRECORD SET ZTITLE = 'Dr.' WHERE Z_PK = 3`)
		m.expect("John Roe", "one of: John Roe Jr. <101>, John Roe Sr. <102>")
		m.expect("John Roe Sr.", "John Roe Sr. <102>")
		m.expect("Dr. Patel", "Dr. Patel <103>")
		m.expect("Patel", unknown)
	})
}

func TestACompanysCardGoesByTheCompany(t *testing.T) {
	eachSchema(t, []card{{First: "Joe", Last: "Rossi", Company: "Acme", Mobile: "101"}}, func(t *testing.T, m *mac) {
		m.expect("Acme", unknown)
		m.exec(addressbook.Store(""), `UPDATE ZABCDRECORD SET ZDISPLAYFLAGS = 65`)
		m.expect("Acme", "Acme <101>")
		m.expect("Joe Rossi", "Acme <101>")
	})
}

func TestRelations(t *testing.T) {
	jane := card{First: "Jane", Last: "Doe", Mobile: "101", Account: iCloud}
	tom, tim := card{First: "Tom", Mobile: "102"}, card{First: "Tim", Mobile: "103"}
	mom := card{First: "Mom", Mobile: "104"}
	const isJane = "Jane Doe <101>"
	for name, c := range map[string]struct {
		cards       []card
		typed, want string
	}{
		"a familiar word":           {[]card{me("mother", "Jane Doe"), jane}, "Mom", isJane},
		"with my":                   {[]card{me("mother", "jane  doe"), jane}, "My Mother", isJane},
		"a label that was typed":    {[]card{me("Mum", "Jane"), jane}, "my mom", isJane},
		"any other label":           {[]card{me("dentist", "Jane Doe"), jane}, "my dentist", isJane},
		"a label of several words":  {[]card{me("mother-in-law", "Jane Doe"), jane}, "my mother-in-law", isJane},
		"never a part of a label":   {[]card{me("mother-in-law", "Jane Doe", "grandmother", "Jane Doe"), jane}, "Mom", unknown},
		"a parent may be a father":  {[]card{me("parent", "Jane Doe"), jane}, "Mom", unknown},
		"a spouse is the wife":      {[]card{me("spouse", "Jane Doe"), jane}, "my wife", isJane},
		"only the owner's count":    {[]card{me(), jane, {First: "Jake", Relations: pairs("mother", "Jane Doe")}}, "Mom", unknown},
		"the relative has no card":  {[]card{me("mother", "Joan Doe"), jane}, "Mom", unknown},
		"the relative is a number":  {[]card{me("mother", "+12025550101")}, "Mom", unknown},
		"a last name alone":         {[]card{me("mother", "Doe"), jane}, "Mom", unknown},
		"two cards fit":             {[]card{me("mother", "Jane"), jane, {First: "Jane", Mobile: "105"}}, "Mom", "one of: Jane <105>, " + isJane},
		"two brothers":              {[]card{me("brother", "Tom", "_$!<YoungerBrother>!$_", "Tim"), tom, tim}, "my brother", "one of: Tim <103>, Tom <102>"},
		"one of two has no card":    {[]card{me("brother", "Tom", "brother", "Tim"), tom}, "my brother", "one of: Tom <102>, Tim <>"},
		"a card and a relation":     {[]card{me("mother", "Jane Doe"), jane, mom}, "Mom", "one of: " + isJane + ", Mom <104>"},
		"both lead to one card":     {[]card{me("mother", "Mom"), mom}, "Mom", "Mom <104>"},
		"a card, and a stale name":  {[]card{me("mother", "Jane Doe"), mom}, "Mom", "Mom <104>"},
		"my, and only a card":       {[]card{mom}, "my mom", "Mom <104>"},
		"my, and a first name":      {[]card{{First: "Ma", Last: "Long", Mobile: "106"}}, "my ma", unknown},
		"my, and a company":         {[]card{{Company: "Mama", Mobile: "106"}}, "my mama", unknown},
		"a first name is no son":    {[]card{me("son", "Tim Doe"), {First: "Son", Last: "Kim", Mobile: "106"}}, "son", "one of: Son Kim <106>, Tim Doe <>"},
		"my, and no relative":       {[]card{tom}, "my Tom", unknown},
		"never the owner":           {[]card{me("father", "Owen Owner")}, "Dad", unknown},
		"an owner in every account": {[]card{me("mother", "Jane Doe"), jane, {Me: true, Account: google, Relations: pairs("mother", "Jane Doe")}}, "Mom", isJane},
	} {
		t.Run(name, func(t *testing.T) { newMac(t, nil, c.cards...).expect(c.typed, c.want) })
	}
}

func TestOnePersonOrTwo(t *testing.T) {
	cards := []card{
		me(),
		{First: "Ana", Last: "Ruiz", Mobile: "(202) 555-0101", Nickname: "Nita"},
		{First: "ANA", Last: "Ruíz", Addresses: pairs("home", "+1 202 555 0101", "work", "ana@example.com"), Account: iCloud},
		{First: "Ana", Last: "Ruiz", Addresses: pairs("work", "Ana@Example.com"), Account: google},
		{First: "Bo", Last: "Li", Mobile: "+12025550102"},
		{First: "Bo", Last: "Li", Mobile: "+12025550103", Account: iCloud},
		{First: "Cy", Last: "One", Mobile: "+12025550104"},
		{First: "Cy", Last: "Two", Mobile: "+12025550104"},
		{First: "Di", Mobile: "2025550105"},
		{First: "Di", Mobile: "+912025550105"},
		{First: "Ed", Last: "Fox", Mobile: "+12025550106"},
		{First: "Ed", Last: "Gray"},
		{First: "Edward", Nickname: "Flo", Mobile: "+12025550107"},
		{First: "Flo", Mobile: "+12025550108"},
	}
	eachSchema(t, cards, func(t *testing.T, m *mac) {
		m.expect("Ana", "Ana Ruiz <+1 202 555 0101>")
		m.expect("Nita", "Ana Ruiz <+1 202 555 0101>")
		m.expect("Bo Li", "one of: Bo Li <+12025550102>, Bo Li <+12025550103>")
		m.expect("Cy", "one of: Cy One <+12025550104>, Cy Two <+12025550104>")
		m.expect("Di", "one of: Di <2025550105>, Di <+912025550105>")
		m.expect("Ed", "one of: Ed Fox <+12025550106>, Ed Gray <>")
		m.expect("Flo", "one of: Edward <+12025550107>, Flo <+12025550108>")
	})
}

// Whatever the cards, a name is resolved exactly when one card has it.
func TestANameIsResolvedOnlyWhenOneCardHasIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"Al", "Alex", "Alexis", "Lee", "Ann", "Anna", "Lee Ann", "Jo", "Ek", "Kim"}
	part := func() string { return parts[random.IntN(len(parts))] }
	m := newMac(t, nil)
	for range 20 {
		cards := make([]card, 6)
		having := map[string]map[string]bool{} // the numbers under each name
		for i := range cards {
			c := card{First: part(), Last: part(), Nickname: part(), Mobile: fmt.Sprint(100 + i)}
			cards[i] = c
			for _, name := range []string{c.First, c.Nickname, c.First + " " + c.Last} {
				if having[name] == nil {
					having[name] = map[string]bool{}
				}
				having[name][c.Mobile] = true
			}
		}
		m.write(cards...)
		for range 50 {
			name := []string{part(), part() + " " + part()}[random.IntN(2)]
			r, err := m.Recipient(t.Context(), strings.ToUpper(name))
			if resolved := err == nil; resolved != (len(having[name]) == 1) || resolved && !having[name][r.To] {
				t.Fatalf("%q is %s, %v, among %+v", name, describe(r), err, cards)
			}
		}
	}
}
