package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/sendproof/sendproof/internal/homepath"
)

// Path is a flag for a file. A leading ~/ means the home folder, which a shell
// does not expand after an equals sign or inside quotes.
type Path string

func (p *Path) String() string { return string(*p) }

// Set takes the path.
func (p *Path) Set(path string) error {
	expanded, err := homepath.Expand(path)
	*p = Path(expanded)
	return err
}

// Files is a [Path] that can be given several times.
type Files []string

func (f *Files) String() string { return strings.Join(*f, ", ") }

// Set adds a file.
func (f *Files) Set(path string) error {
	var p Path
	err := p.Set(path)
	*f = append(*f, string(p))
	return err
}

// Time is a flag for a moment. It is in local time unless it has a zone.
type Time time.Time

func (t *Time) String() string {
	if time.Time(*t).IsZero() {
		return ""
	}
	return time.Time(*t).Format(time.RFC3339)
}

// Set takes a date and a time of day, with or without seconds and a zone.
func (t *Time) Set(s string) error {
	s = strings.ToUpper(strings.Join(strings.Fields(s), "T"))
	for _, layout := range []string{time.RFC3339, "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05", "2006-1-2T15:04"} {
		if parsed, err := time.ParseInLocation(layout, s, time.Local); err == nil {
			*t = Time(parsed)
			return nil
		}
	}
	return errors.New(`give a date and a 24-hour time, in quotes, such as "2026-01-15 09:00"`)
}

// DayOrTime is a [Time] that also takes a date alone, for the start of that day.
type DayOrTime time.Time

func (t *DayOrTime) String() string { return (*Time)(t).String() }

// Set takes a date, with or without a time of day.
func (t *DayOrTime) Set(s string) error {
	if (*Time)(t).Set(s) != nil && (*Time)(t).Set(s+" 00:00") != nil {
		return errors.New(`give a date such as 2026-01-15, or in quotes a date and a 24-hour time, such as "2026-01-15 09:00"`)
	}
	return nil
}
