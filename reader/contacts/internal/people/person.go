package people

import (
	"slices"
	"time"

	"github.com/sendproof/sendproof/handle"
)

// A Person is all the cards that have one name and are linked by shared addresses.
type Person struct {
	Name  string
	cards []*Card
	all   []Address // distinct, and also those that are not usable
}

// peopleAmong sorts cards of one name into people, and keeps the cards' order.
func peopleAmong(namesakes []*Card, owner handle.CallingCode) (people []Person) {
	personOf := link(namesakes, owner)
	place := map[int]int{} // of each person in people
	for i, card := range namesakes {
		if _, met := place[personOf[i]]; !met {
			place[personOf[i]], people = len(people), append(people, Person{Name: card.name()})
		}
		p := &people[place[personOf[i]]]
		p.cards, p.all = append(p.cards, card), append(p.all, card.addresses()...)
	}
	for i := range people {
		people[i].all = distinct(people[i].all, owner)
	}
	return people
}

// link numbers some cards, so that those which share an address have one number.
func link(cards []*Card, owner handle.CallingCode) []int {
	type onCard struct {
		Address
		card int
	}
	numbers, seen := make([]int, len(cards)), map[string][]onCard{}
	for i, card := range cards {
		numbers[i] = i
		for _, a := range card.addresses() {
			for _, other := range seen[a.Handle.Key()] {
				if old := numbers[other.card]; old != i && a.sameAs(other.Address, owner) {
					renumber(numbers[:i], old, i)
				}
			}
			seen[a.Handle.Key()] = append(seen[a.Handle.Key()], onCard{a, i})
		}
	}
	return numbers
}

func renumber(numbers []int, from, to int) {
	for i := range numbers {
		if numbers[i] == from {
			numbers[i] = to
		}
	}
}

func (p Person) isOwner() bool {
	return slices.ContainsFunc(p.cards, func(c *Card) bool { return c.IsOwner })
}

// Addresses returns the person's addresses, in the order of their cards.
func (p Person) Addresses() []Address {
	return slices.DeleteFunc(slices.Clone(p.all), func(a Address) bool { return !a.isUsable() })
}

// Choose returns the one address at which to text the person. If it is not sure,
// it returns all of them, mobile numbers first. worked has the time of the newest
// evidence that an address works.
func (p Person) Choose(worked map[handle.Handle]time.Time) (_ []Address, sure bool) {
	addresses := p.Addresses()
	slices.SortStableFunc(addresses, func(a, b Address) int { return int(a.use - b.use) })
	var newest time.Time
	for _, a := range addresses {
		if worked[a.Handle].After(newest) {
			newest = worked[a.Handle]
		}
	}
	isMobile := func(a Address) bool { return a.use == mobile }

	var isBest func(Address) bool
	switch {
	case !newest.IsZero():
		isBest = func(a Address) bool { return worked[a.Handle].Equal(newest) }
	case slices.ContainsFunc(p.all, isMobile): // also a mistyped one, for which a landline must not stand in
		isBest = isMobile
	default:
		isBest = func(a Address) bool { return len(addresses) == 1 && a.use != faxOrPager }
	}
	if best := slices.DeleteFunc(slices.Clone(addresses), func(a Address) bool { return !isBest(a) }); len(best) == 1 {
		return best, true
	}
	return addresses, false
}
