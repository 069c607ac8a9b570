// Package people holds the rules for whom a name means, and whose an address is.
// It is given cards, and reads nothing itself.
package people

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A Card is one entry of Contacts, as it is stored.
type Card struct {
	Title, First, Middle, Last, Suffix string
	Nickname, Organization             string

	IsCompany bool // Contacts shows it under its Organization
	IsOwner   bool // it is the card of the Mac's owner

	Phones, Emails []Field
	Relations      []Field // each a name, with no link to a card
}

// A Field is a value on a card.
type Field struct {
	Label, Value string
	Order        int64 // its place among the card's values of its kind
}

// name is how the card is shown. It is empty if the card has only addresses.
func (c *Card) name() string {
	if c.isCompany() {
		return join(c.Organization)
	}
	return cmp.Or(join(c.Title, c.First, c.Middle, c.Last, c.Suffix), join(c.Nickname))
}

func (c *Card) isCompany() bool {
	return !isBlank(c.Organization) && (c.IsCompany || isBlank(c.First, c.Middle, c.Last))
}

// keys returns the [Key] of each name that means this card.
func (c *Card) keys() []string {
	keys := make([]string, 0, 3)
	add := func(name string) {
		if key := Key(name); key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	add(c.name())
	add(c.First)
	add(c.Nickname)
	if isBlank(c.First) { // a shorter form would be a last name alone
		return keys
	}
	if c.isCompany() || !isBlank(c.Title, c.Middle, c.Suffix) {
		for _, title := range []string{c.Title, ""} {
			for _, middle := range []string{c.Middle, ""} {
				add(join(title, c.First, middle, c.Last, c.Suffix))
				add(join(title, c.First, middle, c.Last))
			}
		}
	}
	if strings.ContainsFunc(c.Last, isEastAsian) {
		add(join(c.Last, c.First))
	}
	return keys
}

// words returns those by whose beginnings the card is found.
func (c *Card) words() []string {
	return append(wordsOf(c.name()), wordsOf(c.Nickname)...)
}

func isBlank(parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return strings.TrimSpace(part) != "" })
}

// join puts one space between all the words of some parts.
func join(parts ...string) string {
	joined := make([]byte, 0, 64) // on the stack, and enough for most names
	for _, part := range parts {
		for word := range strings.FieldsSeq(part) {
			joined = append(append(joined, ' '), word...)
		}
	}
	return string(joined[min(1, len(joined)):])
}

// plainLabel returns a label in plain words. Contacts stores those that it
// translates as "_$!<HomeFAX>!$_", and any other as it was typed.
func plainLabel(label string) string {
	name, builtIn := strings.CutPrefix(label, "_$!<")
	if !builtIn {
		return strings.TrimSpace(label)
	}
	var words []rune
	afterLower := false
	for _, r := range strings.TrimSuffix(name, ">!$_") {
		if afterLower && unicode.IsUpper(r) {
			words = append(words, ' ')
		}
		words, afterLower = append(words, unicode.ToLower(r)), unicode.IsLower(r)
	}
	return string(words)
}
