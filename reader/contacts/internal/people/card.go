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

	Addresses []Field // its phone numbers, and then its email addresses
	Relations []Field // each a name, with no link to a card
}

// A Field is a value on a card.
type Field struct{ Label, Value string }

// name is how the card is shown. It is empty if the card has only addresses.
func (c *Card) name() string {
	if c.isCompany() {
		return join(c.Organization)
	}
	return cmp.Or(join(c.Title, c.First, c.Middle, c.Last, c.Suffix), join(c.Nickname))
}

func (c *Card) isCompany() bool {
	return strings.TrimSpace(c.Organization) != "" && (c.IsCompany || join(c.First, c.Middle, c.Last) == "")
}

// keys returns the [Key] of each name that means this card.
func (c *Card) keys() []string {
	names := []string{c.name(), c.First, c.Nickname}
	if Key(c.First) != "" { // or else these would be a last name alone
		for _, title := range withAndWithout(c.Title) {
			for _, middle := range withAndWithout(c.Middle) {
				for _, suffix := range withAndWithout(c.Suffix) {
					names = append(names, join(title, c.First, middle, c.Last, suffix))
				}
			}
		}
		if strings.ContainsFunc(c.Last, isEastAsian) {
			names = append(names, join(c.Last, c.First))
		}
	}
	slices.Sort(names)
	var keys []string
	for _, name := range slices.Compact(names) {
		if key := Key(name); key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// words returns those by whose beginnings the card is found.
func (c *Card) words() []string {
	return wordsOf(c.name() + " " + c.Nickname)
}

func withAndWithout(part string) []string {
	if part == "" {
		return []string{""}
	}
	return []string{part, ""}
}

// join puts one space between all the words of some parts.
func join(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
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
