package store

import (
	"bytes"
	"slices"
	"strconv"

	"howett.net/plist"
)

// maxSummaryBytes is far more than the few versions of a text that a summary keeps.
const maxSummaryBytes = 256 << 10

// Changes are what a row's message_summary_info says was done to its bubbles.
type Changes struct {
	Edited bool // one that is still there was edited
	Unsent bool // one or more were taken back
}

// Changes returns the row's changes, and whether it has a summary that tells of any.
func (r FullRow) Changes() (c Changes, ok bool) {
	if !bytes.HasPrefix(r.summary, []byte("bplist")) || len(r.summary) > maxSummaryBytes {
		return c, false
	}
	defer func() { _ = recover() }() // the library panics on some damage
	var summary struct {
		Histories map[string]skipped `plist:"ec"` // by the number of the bubble
		Edited    []int              `plist:"ep"`
		Unsent    []int              `plist:"rp"`
	}
	if _, err := plist.Unmarshal(r.summary, &summary); err != nil {
		return c, false
	}
	for key := range summary.Histories {
		if bubble, err := strconv.Atoi(key); err == nil {
			summary.Edited = append(summary.Edited, bubble)
		}
	}
	c.Unsent = len(summary.Unsent) > 0
	c.Edited = slices.ContainsFunc(summary.Edited, func(bubble int) bool { return !slices.Contains(summary.Unsent, bubble) })
	return c, c.Edited || c.Unsent
}

// skipped is a value of a property list that is not decoded.
type skipped struct{}

func (*skipped) UnmarshalPlist(func(any) error) error { return nil }
