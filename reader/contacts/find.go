package contacts

import (
	"context"
	"log/slog"
)

// A Person is a card, or several that have one name and share an address.
// Printing or logging it shows no name and no address.
type Person struct {
	Name      string
	Addresses []Address
}

// An Address is a phone number or an email address.
type Address struct {
	Value string // as on the card
	Label string // in plain words, such as "mobile"
}

// String is like [Person.LogValue], for package fmt.
func (p Person) String() string { return p.LogValue().String() }

// LogValue keeps the name and the addresses out of slog.
func (p Person) LogValue() slog.Value {
	return slog.GroupValue(slog.Int("addresses", len(p.Addresses)))
}

// String hides the address, and its label, which can be any text.
func (Address) String() string { return "[address]" }

// LogValue is like [Address.String], for package slog.
func (a Address) LogValue() slog.Value { return slog.StringValue(a.String()) }

// Find returns the people in whose name or nickname each of the words begins a
// word, in order of name. So "al" finds Alex and Alexis, and no words find nobody.
// It is for showing choices: to send, use [Book.Recipient].
func (b *Book) Find(ctx context.Context, words string) ([]Person, error) {
	if len(words) > maxTyped {
		return nil, errTooLong
	}
	d, err := b.directory(ctx)
	if err != nil {
		return nil, err
	}
	var found []Person
	for _, p := range d.Find(words) {
		person := Person{Name: p.Name}
		for _, a := range p.Addresses() {
			person.Addresses = append(person.Addresses, Address{a.Value, a.Label})
		}
		found = append(found, person)
	}
	return found, nil
}
