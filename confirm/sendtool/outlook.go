package sendtool

import (
	"cmp"
	"context"

	"github.com/sendproof/sendproof/confirm"
)

// addressBook is the optional part of a [Directory].
type addressBook interface {
	OtherAddresses(ctx context.Context, address string) ([]string, error)
}

// foresee fills in the Outlook of drafts that are to be sent together.
func (t Tools) foresee(ctx context.Context, drafts []draft) error {
	var messages []confirm.Message
	for _, d := range drafts {
		messages = append(messages, d.message)
	}
	outlooks, err := t.Outbox.Foresee(ctx, messages...)
	if err != nil {
		return err
	}
	for i := range drafts {
		d := &drafts[i]
		d.Outlook = outlooks[i]
		// The first try may have gone to the address that the name had then.
		for _, address := range t.otherAddresses(ctx, d.message.To) {
			there, err := t.Outbox.Foresee(ctx, confirm.Message{To: address, Text: d.message.Text, Files: d.message.Files})
			if err != nil {
				return err
			}
			d.Repeat, d.InDoubt = cmp.Or(d.Repeat, there[0].Repeat), cmp.Or(d.InDoubt, there[0].InDoubt)
		}
	}
	return nil
}

// otherAddresses knows none while the Directory cannot be read, when it resolves no name either.
func (t Tools) otherAddresses(ctx context.Context, address string) []string {
	book, ok := t.Directory.(addressBook)
	if !ok || address == "" {
		return nil
	}
	others, _ := book.OtherAddresses(ctx, address)
	return others
}
