package mark

import "slices"

// A Late is a row that was passed without a chat, and may yet be joined to one.
type Late struct {
	ID     int64 // a restore changes this,
	Date   int64 // and sending changes this
	GUID   Hash
	Until  int64 // in Unix seconds: how long it is looked for
	Likely bool  // nothing rules out the watch's conversation
	Old    bool  // when it was passed
}

// Await adds a late row. If there are then too many, the oldest that is not likely goes,
// or else the oldest.
func (p Progress) Await(l Late) Progress {
	if p.Late = append(slices.Clone(p.Late), l); len(p.Late) > maxLate {
		i := max(0, slices.IndexFunc(p.Late, func(l Late) bool { return !l.Likely }))
		p.Late = slices.Delete(p.Late, i, i+1)
	}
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
