package contacts

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts/internal/people"
)

var (
	groupGUID = regexp.MustCompile(`^\w+;\+;\S+$`)
	shortCode = regexp.MustCompile(`^\d{3,6}$`)
)

// Recipient returns whom a name, an address or a group's GUID stands for. It
// never guesses.
//
// A name must be, but for case, accents, spacing and emoji, one of these:
//
//   - a whole name, with or without its title, middle name and suffix;
//   - a first name, a nickname, or the name of a company's card;
//   - the name of a group in the history, unless that is junk;
//   - a relation on the owner's own card, such as "Mom" or "my mother".
//
// Cards that have one name and share an address are one person. Two different
// people or groups are an [*AmbiguousError], and none is [ErrUnknownName]. The
// first rule that applies gives a person's address, as the card has it:
//
//  1. It is the one whose direct conversation has the newest evidence of working,
//     as [reader.Reader.Route] counts it.
//  2. It is the only mobile or iPhone number.
//  3. It is the only address, unless that is a fax or a pager.
//  4. The addresses are the choices of an [*AmbiguousError].
//
// A name is refused if Contacts or the history is there and cannot be read. An
// address or a GUID goes through even then, and without Contacts it has no name.
// Digits such as "2024" that are both a short code and a name are ambiguous.
func (b *Book) Recipient(ctx context.Context, typed string) (confirm.Recipient, error) {
	if len(typed) > maxTyped {
		return confirm.Recipient{}, errTooLong
	}
	typed = strings.TrimSpace(typed)
	d, err := b.directory(ctx)
	_, parseErr := handle.Parse(typed)
	isAddress := parseErr == nil
	switch {
	case isFinal(ctx, err):
		return confirm.Recipient{}, err
	case groupGUID.MatchString(typed):
		return b.byGUID(ctx, d, typed, err == nil)
	case isAddress && err != nil:
		return confirm.Recipient{To: typed}, nil
	case isAddress:
		return b.byAddress(ctx, d, typed)
	case err != nil:
		return confirm.Recipient{}, err
	}
	return b.byName(ctx, d, typed)
}

func (b *Book) byGUID(ctx context.Context, d people.Directory, guid string, withName bool) (confirm.Recipient, error) {
	chat, err := b.history.group(ctx, guid)
	if isFinal(ctx, err) {
		return confirm.Recipient{}, err
	}
	if chat.GUID = guid; !withName {
		chat.Name = ""
	}
	return groupRecipient(d, chat), nil
}

func groupRecipient(d people.Directory, chat reader.Chat) confirm.Recipient {
	r := confirm.Recipient{Name: chat.Name, Group: chat.GUID}
	for _, address := range chat.Participants {
		r.Members = append(r.Members, cmp.Or(nameOf(d, address), address))
	}
	return r
}

func (b *Book) byAddress(ctx context.Context, d people.Directory, address string) (confirm.Recipient, error) {
	r := confirm.Recipient{Name: nameOf(d, address), To: address}
	if !shortCode.MatchString(address) {
		return r, nil
	}
	others, _, err := b.choices(ctx, d, address)
	if isFinal(ctx, err) {
		return confirm.Recipient{}, err
	}
	others = slices.DeleteFunc(others, func(other confirm.Recipient) bool { return handle.Same(other.To, address, d.Code) })
	if len(others) == 0 {
		return r, nil
	}
	r.To = "tel:" + address // which is not the name again
	return confirm.Recipient{}, &AmbiguousError{append(others, r)}
}

func (b *Book) byName(ctx context.Context, d people.Directory, name string) (confirm.Recipient, error) {
	choices, sure, err := b.choices(ctx, d, name)
	switch {
	case err != nil:
	case sure:
		return choices[0], nil
	case len(choices) == 0 && len(d.Stores) == 0:
		err = errNoContacts
	case len(choices) == 0:
		err = errNoMatch
	case len(choices) == 1 && choices[0].To == "":
		err = errNoAddress
	default:
		err = &AmbiguousError{choices}
	}
	return confirm.Recipient{}, err
}

// choices returns all that a name could mean, and whether that is one recipient
// beyond doubt.
func (b *Book) choices(ctx context.Context, d people.Directory, name string) (choices []confirm.Recipient, sure bool, _ error) {
	groups, err := b.history.groupsCalled(ctx, name)
	if err != nil {
		return nil, false, err
	}
	sure = true
	for _, p := range d.Meant(name) {
		worked, err := b.history.lastWorked(ctx, p.Addresses(), d.Code)
		if err != nil {
			return nil, false, err
		}
		addresses, chosen := p.Choose(worked)
		sure = sure && chosen
		for _, a := range addresses {
			choices = append(choices, confirm.Recipient{Name: p.Name, To: a.Value})
		}
		if len(addresses) == 0 {
			choices = append(choices, confirm.Recipient{Name: p.Name})
		}
	}
	for _, chat := range groups {
		choices = append(choices, groupRecipient(d, chat))
	}
	return choices, sure && len(choices) == 1, nil
}
