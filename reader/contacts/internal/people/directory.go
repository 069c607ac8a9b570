package people

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// A Directory is all the owner's cards at one moment. The zero Directory is empty.
type Directory struct {
	Stores []*Index
	Code   handle.CallingCode // the owner's, or 0 if it is not known
}

// CodeOnCard returns the calling code of the mobile numbers on the owner's card,
// or if it has none, of the others. It is 0 unless they agree.
func (d Directory) CodeOnCard() handle.CallingCode {
	codes := map[use][]handle.CallingCode{}
	for _, card := range d.owners() {
		for _, a := range card.addresses() {
			if chatdb.IsNumber(a.Handle.Address()) {
				codes[a.use] = append(codes[a.use], handle.AccountCode(a.Handle.Address()))
			}
		}
	}
	best := codes[mobile]
	if best == nil {
		best = codes[unknown]
	}
	if best = slices.Compact(best); len(best) != 1 {
		return 0
	}
	return best[0]
}

// Meant returns everyone whom a name could mean: by their cards, and by the
// relations on the owner's card.
func (d Directory) Meant(name string) []Person {
	key := Key(name)
	if key == "" {
		return nil
	}
	cards, cardless := d.related(relationOf(key))
	cards = slices.Concat(cards, d.called(key), d.filedAs(withoutMy(key)))
	// Only a card that is filed as "Mom" stands for a mother whose name is on no card.
	// Otherwise she could be meant too, beside a "Ma Long" or a second mother.
	filed := d.filedAs(cmp.Or(withoutMy(key), key))
	if slices.ContainsFunc(cards, func(c *Card) bool { return !slices.Contains(filed, c) }) {
		return append(d.people(cards), cardless...)
	}
	return d.people(cards)
}

// filedAs returns the cards of the people who have a key as their whole name or nickname.
func (d Directory) filedAs(key string) []*Card {
	return slices.DeleteFunc(d.called(key), func(c *Card) bool {
		return c.isCompany() || Key(c.name()) != key && Key(c.Nickname) != key
	})
}

// related returns the cards of those whom the owner's card lists under a
// relation, and the relatives who have no card.
func (d Directory) related(relation string) (cards []*Card, cardless []Person) {
	seen := map[string]bool{"": true}
	for _, owner := range d.owners() {
		for _, name := range owner.relatives(relation) {
			if seen[Key(name)] {
				continue
			}
			seen[Key(name)] = true
			// A son can have his father's name, and is not his own father.
			found := slices.DeleteFunc(d.people(d.called(Key(name))), Person.isOwner)
			for _, p := range found {
				cards = append(cards, p.cards...)
			}
			if len(found) == 0 {
				cardless = append(cardless, Person{Name: join(name)})
			}
		}
	}
	return cards, cardless
}

// Find returns those in whose name each of some words begins a word.
func (d Directory) Find(words string) []Person {
	prefixes := wordsOf(words)
	return d.people(d.collect(func(ix *Index) []*Card { return ix.withWords(prefixes) }))
}

// AddressesBeside returns the other addresses of everyone who surely has an address.
func (d Directory) AddressesBeside(h handle.Handle) (others []Address) {
	isIt := func(a Address) bool { return a.isSurely(h, d.Code) }
	for _, p := range d.people(d.collect(func(ix *Index) []*Card { return ix.byAddress()[h.Key()] })) {
		if all := p.Addresses(); slices.ContainsFunc(all, isIt) {
			others = append(others, slices.DeleteFunc(all, isIt)...)
		}
	}
	return others
}

// NameOf returns the name of the one person who has an address, or else "".
func (d Directory) NameOf(h handle.Handle) (name string) {
	for _, card := range d.collect(func(ix *Index) []*Card { return ix.byAddress()[h.Key()] }) {
		switch {
		case card.name() == "", !slices.ContainsFunc(card.addresses(), func(a Address) bool { return a.isSurely(h, d.Code) }):
		case name == "":
			name = card.name()
		case Key(name) != Key(card.name()):
			return ""
		}
	}
	return name
}

// people returns those who have some cards, each once, in order of name.
func (d Directory) people(cards []*Card) (people []Person) {
	wanted, keys := map[*Card]bool{}, map[string]bool{}
	for _, card := range cards {
		wanted[card], keys[Key(card.name())] = true, true
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		namesakes := slices.DeleteFunc(d.called(key), func(c *Card) bool { return Key(c.name()) != key })
		for _, p := range peopleAmong(namesakes, d.Code) {
			if slices.ContainsFunc(p.cards, func(c *Card) bool { return wanted[c] }) {
				people = append(people, p)
			}
		}
	}
	return people
}

func (d Directory) called(key string) []*Card {
	return d.collect(func(ix *Index) []*Card { return ix.byName()[key] })
}

func (d Directory) owners() []*Card {
	return d.collect(func(ix *Index) []*Card { return ix.owners })
}

func (d Directory) collect(from func(*Index) []*Card) (cards []*Card) {
	for _, ix := range d.Stores {
		cards = append(cards, from(ix)...)
	}
	return cards
}
