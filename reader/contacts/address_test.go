package contacts_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/reader/contacts"
)

func TestWhichAddressWithoutEvidence(t *testing.T) {
	const a, b, email = "(202) 555-0101", "+1 202 555 0102", "sam@example.com"
	sam := func(address string) string { return "Sam <" + address + ">" }
	either := func(first, second string) string { return "one of: " + sam(first) + ", " + sam(second) }
	eachSchema(t, nil, func(t *testing.T, m *mac) {
		for name, c := range map[string]struct {
			addresses []labeled
			want      string
		}{
			"the mobile, as on the card":  {pairs("home", b, "mobile", a, "home", email), sam(a)},
			"the iPhone":                  {pairs("work", a, "iPhone", b), sam(b)},
			"one number under two labels": {pairs("mobile", a, "iPhone", "202.555.0101", "home", b), sam(a)},
			"two mobiles":                 {pairs("mobile", a, "iPhone", b), either(a, b)},
			"no mobile":                   {pairs("home", a, "home", email), either(a, email)},
			"a watch is no mobile":        {pairs("Apple Watch", a, "home", b), either(a, b)},
			"an email is no mobile":       {pairs("home", a, "mobile", email), either(a, email)},
			"the only number":             {pairs("", a), sam(a)},
			"the only email":              {pairs("work", email), sam(email)},
			"only a fax":                  {pairs("home fax", a), "one of: " + sam(a)},
			"only a fax, typed":           {pairs("Office Fax", a), "one of: " + sam(a)},
			"only a pager":                {pairs("pager", a), "one of: " + sam(a)},
			"a fax and a landline":        {pairs("work fax", a, "work", b), either(b, a)},
			"a note is no address":        {pairs("other", "ask Jo", "home", email), sam(email)},
			"a mistyped mobile":           {pairs("mobile", "202 555 O101", "home", b), "one of: " + sam(b)},
			"only a note":                 {pairs("mobile", "ask Jo"), unknown},
			"none":                        {nil, unknown},
		} {
			t.Log(name)
			m.write(card{First: "Sam", Addresses: c.addresses})
			m.expect("Sam", c.want)
		}
	})
}

func TestAnAddressGoesThroughWithItsName(t *testing.T) {
	m := newMac(t, nil, me(),
		card{First: "Sam", Mobile: "(202) 555-0101", Addresses: pairs("home", "sam@example.com")},
		card{First: "+12025550177", Mobile: "+12025550101"}, card{Company: "611", Mobile: "611"}, card{First: "007", Mobile: "+12025550107"})
	m.expect(" SAM@example.com ", "Sam <SAM@example.com>")
	m.expect("+12025550177", "<+12025550177>")
	m.expect("611", "611 <611>")
	m.expect("007", "one of: 007 <+12025550107>, <tel:007>")
	m.expect("tel:007", "<tel:007>")
	m.expect("iMessage;+;chat1", "<iMessage;+;chat1>")
}

func TestNamed(t *testing.T) {
	cards := []card{
		me(),
		{First: "Ana", Mobile: "(202) 555-0101", Addresses: pairs("home", "Ana@example.com")},
		{First: "ana", Mobile: "+12025550101", Account: iCloud},
		{Mobile: "+12025550101"},
		{First: "Bo", Addresses: pairs("home", "202 555 0102")},
		{First: "Cy", Mobile: "+12025550102", Account: google},
		{First: "Di", Mobile: "+44 7700 900123"},
	}
	eachSchema(t, cards, func(t *testing.T, m *mac) {
		for address, want := range map[string]string{
			"+12025550101": "Ana", "2025550101": "Ana", "+12025550101(smsft)": "Ana", "ana@EXAMPLE.com": "Ana", "011447700900123": "Di",
			"+12025550102": "", "+912025550101": "", "50101": "", "5550101": "", "7700900123": "", "Ana": "", "": "",
		} {
			m.expectName(address, want)
		}
	})
}

func TestOtherAddresses(t *testing.T) {
	m := newMac(t, nil, me(),
		card{First: "Ana", Mobile: "(202) 555-0101", Addresses: pairs("home", "ana@example.com")},
		card{First: "Ana", Mobile: "+12025550101", Addresses: pairs("work", "+12025550102"), Account: iCloud},
		card{First: "Bo", Mobile: "+12025550103"})
	for address, want := range map[string][]string{
		"ANA@example.com": {"+12025550101", "+12025550102"},
		"+12025550101":    {"+12025550102", "ana@example.com"},
		"+912025550101":   nil, "+12025550103": nil, "Ana": nil,
	} {
		got, err := m.OtherAddresses(t.Context(), address)
		if slices.Sort(got); err != nil || !slices.Equal(got, want) {
			t.Errorf("beside %s: got %q, %v; want %q", address, got, err, want)
		}
	}
}

func TestTheCallingCodeOnTheOwnersCard(t *testing.T) {
	for name, c := range map[string]struct {
		own           []labeled
		onCard, named string
	}{
		"of the mobile":                {pairs("work", "+14155550100", "mobile", "+919876543210"), "2025550101", "+912025550101"},
		"or of another number":         {pairs("home", "+14155550100", "home", "me@example.com"), "2025550101", "+12025550101"},
		"not of a second, foreign one": {pairs("mobile", "4155550100", "iPhone", "+919876543210"), "2025550101", ""},
		"none":                         {nil, "2025550101", ""},
		"none, but American brackets":  {nil, "(202) 555-0101", "+12025550101"},
		"none, and none is needed":     {nil, "0091 2025550101", "+912025550101"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMac(t, nil, card{Me: true, Addresses: c.own}, card{First: "Sam", Mobile: c.onCard})
			m.expectName(c.onCard, "Sam")
			for _, address := range []string{"+12025550101", "+912025550101"} {
				m.expectName(address, map[string]string{c.named: "Sam"}[address])
			}
		})
	}
}

func TestFind(t *testing.T) {
	cards := []card{
		{First: "Alexis", Last: "Park-Núñez", Addresses: pairs("home fax", "101", "iPhone", "102", "", "103", "Ski hut", "104", "work", "ap@example.com")},
		{First: "Alex", Last: "Allen", Nickname: "Sasha", Mobile: "105"},
		{First: "Alex", Last: "Allen", Mobile: "105", Account: iCloud},
		{First: "Jake's Mom"},
		{Company: "Luigi's Pizza"},
	}
	eachSchema(t, cards, func(t *testing.T, m *mac) {
		for words, want := range map[string][]string{
			"al": {"Alex Allen", "Alexis Park-Núñez"}, "NUN al": {"Alexis Park-Núñez"}, "sash": {"Alex Allen"},
			"mom": {"Jake's Mom"}, "piz": {"Luigi's Pizza"}, "lex": nil, "alex pizza": nil, " ": nil,
		} {
			found, err := m.Find(t.Context(), words)
			m.must(err)
			var got []string
			for _, p := range found {
				got = append(got, p.Name)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("Find(%q) (-want +got):\n%s", words, diff)
			}
		}

		got, err := m.Find(t.Context(), "park")
		m.must(err)
		want := []contacts.Person{{Name: "Alexis Park-Núñez", Addresses: []contacts.Address{
			{"101", "home fax"}, {"102", "iPhone"}, {"103", ""}, {"104", "Ski hut"}, {"ap@example.com", "work"},
		}}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}
