package confirm

import "log/slog"

// A Route is how to reach a recipient. Package reader works one out from the
// history, and package applescript follows it.
type Route struct {
	Chat    string // the GUID of a chat that is known to work with Service, or empty
	Service string // iMessage, SMS or RCS
}

// LogValue keeps the chat out of slog, because its GUID holds an address.
func (r Route) LogValue() slog.Value {
	return slog.GroupValue(slog.Bool("chat", r.Chat != ""), slog.String("service", r.Service))
}
