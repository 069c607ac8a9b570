package confirm

import "log/slog"

// A Recipient is whom a name, an address or a group stands for. Package contacts
// finds one. Printing or logging it shows no name and no address: to show it to
// the person, use its fields.
type Recipient struct {
	Name      string   // to show the person; empty if none is known
	To, Group string   // one of them, as in a Message
	Members   []string // of a group: each one's name, or else address
}

// String is like [Recipient.LogValue], for package fmt.
func (r Recipient) String() string { return r.LogValue().String() }

// LogValue gives slog the kind of recipient, and not who it is.
func (r Recipient) LogValue() slog.Value {
	return slog.GroupValue(
		slog.Bool("named", r.Name != ""),
		slog.Bool("group", r.Group != ""),
		slog.Int("members", len(r.Members)))
}
