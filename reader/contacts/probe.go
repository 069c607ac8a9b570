package contacts

import (
	"context"
	"fmt"

	"github.com/sendproof/sendproof/reader"
)

// Probe returns nil if names can be looked up, so that a host can ask for access before
// its first call. A folder that has no Contacts at all is [reader.ErrNoStore].
func (b *Book) Probe(ctx context.Context) error {
	d, err := b.directory(ctx)
	if err == nil && len(d.Stores) == 0 {
		return fmt.Errorf("contacts: %w: there are no Contacts in the Library folder: check its path, or add a card in Contacts", reader.ErrNoStore)
	}
	return err
}
