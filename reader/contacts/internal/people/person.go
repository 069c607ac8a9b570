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

// personOf returns the person who has a card, given all the cards of its name.
func personOf(card *Card, namesakes []*Card, owner handle.CallingCode) Person {
	linked, addresses := map[*Card]bool{card: true}, card.addresses()
	for grew := true; grew; {
		grew = false
		for _, other := range namesakes {
			if !linked[other] && share(addresses, other.addresses(), owner) {
				linked[other], addresses, grew = true, append(addresses, other.addresses()...), true
			}
		}
	}
	// The order of the stores decides the spelling, whichever card was found first.
	p := Person{cards: slices.DeleteFunc(slices.Clone(namesakes), func(c *Card) bool { return !linked[c] })}
	for _, c := range p.cards {
		p.all = append(p.all, c.addresses()...)
	}
	p.Name, p.all = p.cards[0].name(), distinct(p.all, owner)
	return p
}

func share(some, others []Address, owner handle.CallingCode) bool {
	return slices.ContainsFunc(some, func(a Address) bool {
		return slices.ContainsFunc(others, func(b Address) bool { return a.sameAs(b, owner) })
	})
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
