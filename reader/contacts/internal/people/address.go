package people

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// An Address is a phone number or an email address on a card.
type Address struct {
	Value  string        // as on the card
	Label  string        // in plain words
	Handle handle.Handle // zero if the value is no address, such as "ask Sam"
	use    use
}

// A use is what a label says of texting an address. The best comes first.
type use int

const (
	mobile use = iota
	unknown
	faxOrPager
)

func (c *Card) addresses() (all []Address) {
	inOrder := func(fields []Field) []Field {
		return slices.SortedStableFunc(slices.Values(fields), func(a, b Field) int { return cmp.Compare(a.Order, b.Order) })
	}
	for _, f := range append(inOrder(c.Phones), inOrder(c.Emails)...) {
		a := Address{Value: strings.TrimSpace(f.Value), Label: plainLabel(f.Label), use: unknown}
		a.Handle, _ = handle.Parse(f.Value)
		switch label := Key(a.Label); {
		case strings.Contains(label, "fax"), strings.Contains(label, "pager"):
			a.use = faxOrPager
		case (label == "mobile" || label == "iphone") && !strings.Contains(a.Value, "@"):
			a.use = mobile
		}
		all = append(all, a)
	}
	return all
}

func (a Address) isUsable() bool { return a.Handle != handle.Handle{} }

// isNational reports a number that does not begin with a plus sign.
func isNational(h handle.Handle) bool {
	return chatdb.IsNumber(h.Address()) && !strings.HasPrefix(h.Address(), "+")
}

var northAmerican = regexp.MustCompile(`^(1[ .-]?)?(\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}$`)

// Code returns the calling code under which to compare the address: the owner's.
// If that is not known, only North America's punctuation tells one.
func (a Address) Code(owner handle.CallingCode) handle.CallingCode {
	if owner == 0 && northAmerican.MatchString(Key(a.Value)) {
		return 1
	}
	return owner
}

// isSurely reports whether the address is h, and not its digits in another country.
func (a Address) isSurely(h handle.Handle, owner handle.CallingCode) bool {
	code := a.Code(owner)
	if code == 0 && isNational(a.Handle) != isNational(h) {
		// With no calling code a national number would match in any country.
		// With one that no country has, only a number that gives its own does.
		code = noCountry
	}
	return handle.Match(a.Handle, h, code)
}

const noCountry handle.CallingCode = 999

// sameAs compares two addresses under one name. The name vouches for a number
// whose country is not known.
func (a Address) sameAs(b Address, owner handle.CallingCode) bool {
	return handle.Match(a.Handle, b.Handle, cmp.Or(a.Code(owner), b.Code(owner)))
}

// distinct returns each address once, with its best label and, if a card has
// that, with its calling code.
func distinct(addresses []Address, owner handle.CallingCode) (all []Address) {
	places := map[string][]int{} // in all, by key: a call blocker's card has thousands of numbers
	for _, a := range addresses {
		key := a.Handle.Key()
		i := slices.IndexFunc(places[key], func(place int) bool { return a.sameAs(all[place], owner) })
		if i < 0 {
			places[key], all = append(places[key], len(all)), append(all, a)
			continue
		}
		kept := &all[places[key][i]]
		if a.use < kept.use {
			kept.Label, kept.use = a.Label, a.use
		}
		if isNational(kept.Handle) && !isNational(a.Handle) {
			kept.Value, kept.Handle = a.Value, a.Handle
		}
	}
	return all
}
