package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
)

// WithChoices adds the choices to an ambiguous name or number, which the library's
// errors leave out because they end up in logs.
func WithChoices(err error) error {
	if ambiguous, ok := errors.AsType[*reader.AmbiguousError](err); ok {
		return fmt.Errorf("%w: %s", err, strings.Join(ambiguous.Choices, " or "))
	}
	if ambiguous, ok := errors.AsType[*contacts.AmbiguousError](err); ok {
		lines := []string{"the name leaves a choice, so give the address or GUID that you mean:"}
		for _, choice := range ambiguous.Choices {
			lines = append(lines, Describe(choice))
		}
		return errors.New(strings.Join(lines, "\n  "))
	}
	return err
}

// Describe shows a recipient on one line.
func Describe(r confirm.Recipient) string {
	s := strings.TrimSpace(r.Name + " <" + cmp.Or(r.To, r.Group, "no address") + ">")
	if r.Members != nil {
		s += " with " + strings.Join(r.Members, ", ")
	}
	return Printable(s)
}

// Printable escapes the characters with which somebody's message could take
// over the terminal.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
