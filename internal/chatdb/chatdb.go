// Package chatdb holds the conventions of Apple's chat.db and of Messages that
// several packages follow.
package chatdb

import (
	"math"
	"strings"
	"time"
)

// Values of chat.style.
const (
	DirectStyle = 45
	GroupStyle  = 43
)

// Values of attachment.transfer_state.
const (
	TransferFinished = 5
	TransferFailed   = 6
)

// FilePlace stands in a body where an attachment goes.
const FilePlace = "\uFFFC"

// SecondsBelow tells the two units of a stored date apart. As seconds it lies
// beyond the year 5000, and as nanoseconds within two minutes of the epoch.
const SecondsBelow = 100_000_000_000

var epoch = time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC)

// Time returns the time of a stored date in either unit. 0 means never.
func Time(date int64) time.Time {
	switch {
	case date == 0:
		return time.Time{}
	case -SecondsBelow < date && date < SecondsBelow:
		return time.Unix(epoch.Unix()+date, 0).UTC()
	default:
		return epoch.Add(time.Duration(date))
	}
}

// ReceiptTime is like [Time] for date_delivered and date_read, which can also
// hold a placeholder such as the largest int64.
func ReceiptTime(date int64) time.Time {
	if date == math.MaxInt64 || date == math.MinInt64 || -SecondsBelow < date && date < 0 {
		return time.Time{}
	}
	return Time(date)
}

// Seconds returns t as macOS stored it before 10.13, rounded down.
func Seconds(t time.Time) int64 { return t.Unix() - epoch.Unix() }

// InNanoseconds returns a stored date in that unit, whichever it has.
func InNanoseconds(date int64) int64 {
	if date == 0 {
		return 0
	}
	return Nanoseconds(Time(date))
}

// Nanoseconds returns t as macOS stores it now, or the nearest such value.
func Nanoseconds(t time.Time) int64 { return int64(t.Sub(epoch)) }

// FromNanoseconds is the reverse of [Nanoseconds].
func FromNanoseconds(date int64) time.Time { return epoch.Add(time.Duration(date)) }

// MaxGUID is the longest GUID of a group that is accepted, in bytes.
const MaxGUID = 320

// GroupGUIDs returns the GUIDs under which a group may be stored. The part
// before the first semicolon names a service, or "any" from macOS 26 on, and
// does not tell groups apart.
func GroupGUIDs(guid string) [5]string {
	_, id, ok := strings.Cut(guid, ";+;")
	if !ok {
		return [5]string{guid}
	}
	return [5]string{guid, "any;+;" + id, "iMessage;+;" + id, "SMS;+;" + id, "RCS;+;" + id}
}
