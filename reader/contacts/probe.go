package contacts

import "context"

// Probe returns nil if names can be looked up, so that a host can ask for access before
// its first call. A folder that has no Contacts at all is [ErrUnknownName].
func (b *Book) Probe(ctx context.Context) error {
	d, err := b.directory(ctx)
	if err == nil && len(d.Stores) == 0 {
		return errNoContacts
	}
	return err
}
