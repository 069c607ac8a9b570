package mark

import "slices"

// A Late is a row that was passed without a chat, and may yet be joined to one.
type Late struct {
	ID    int64 // a restore changes this,
	Date  int64 // and sending changes this
	GUID  Hash
	Until int64 // in Unix seconds: how long it is looked for
	Old   bool  // when it was passed
}

// Await adds a late row. A likely one takes the place of the oldest if need be. Any
// other is left out when half of the places are taken.
func (p Progress) Await(l Late, likely bool) Progress {
	if !likely && len(p.Late) >= maxLate/2 {
		return p
	}
	p.Late = append(slices.Clone(p.Late[max(0, len(p.Late)+1-maxLate):]), l)
	return p
}

// Drop removes a late row.
func (p Progress) Drop(l Late) Progress {
	p.Late = slices.DeleteFunc(slices.Clone(p.Late), func(other Late) bool { return other == l })
	return p
}

func (p Progress) isLate(guid Hash) bool {
	return slices.ContainsFunc(p.Late, func(l Late) bool { return l.GUID == guid })
}
