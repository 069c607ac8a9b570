package outbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
)

// digestsOf returns the digests by which a message is found again: those of its
// pieces, and those of the same pieces folded. Two messages are alike if they
// have one in common.
func digestsOf(m confirm.Message, pieces []ticket.Piece) []ticket.Digest {
	var digests []ticket.Digest
	add := func(more ...ticket.Digest) {
		for _, d := range more {
			if !slices.Contains(digests, d) {
				digests = append(digests, d)
			}
		}
	}
	for _, p := range pieces {
		add(p.Digest)
	}
	if text := strings.Join(strings.Fields(strings.Map(plainRune, m.Text)), " "); text != "" {
		texts := []string{text}
		for _, s := range ticket.Splits(text) {
			texts = append(texts, s.Words, s.Link)
		}
		for _, text := range texts {
			add(foldedDigests(text)...)
		}
	}
	for _, path := range m.Files {
		add(ticket.FileDigest(foldCase(filepath.Base(path))))
	}
	return digests
}

// foldedDigests returns two, since "1, 5" may be "1 5" with other punctuation, or "1,5"
// with other spacing.
func foldedDigests(text string) []ticket.Digest {
	return []ticket.Digest{ticket.TextDigest(fold(text)), ticket.TextDigest(fold(withoutSpaces(text)))}
}

// fold removes what a model may change when it writes a text again: case, spacing,
// punctuation and invisible characters. Punctuation stays where it joins two digits,
// since "1.5" is not "15", and in a text that has nothing else, since ":)" is not ":(".
//
// Digests of its output are stored, so it is part of the format.
func fold(text string) string {
	text = foldCase(strings.Map(plainRune, text))
	var kept, marks []rune
	for _, r := range text {
		if isMark(r) {
			marks = append(marks, r)
			continue
		}
		if len(kept) > 0 && unicode.IsDigit(kept[len(kept)-1]) && unicode.IsDigit(r) {
			kept = append(kept, marks...)
		}
		kept, marks = append(kept, r), marks[:0]
	}
	return cmp.Or(withoutSpaces(string(kept)), withoutSpaces(text))
}

// isMark reports punctuation, with the symbols that people use as such.
func isMark(r rune) bool { return unicode.IsPunct(r) || strings.ContainsRune("|<>", r) }

func withoutSpaces(s string) string { return strings.Join(strings.Fields(s), "") }

func foldCase(s string) string { return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(s))) }

// plainRune drops an invisible character, and gives one form to each kind of dash, of
// apostrophe, and of the letter i, whose case depends on the language.
func plainRune(r rune) rune {
	const objectReplacement, blankBraille = '\uFFFC', '\u2800'
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r == objectReplacement, r == blankBraille,
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	case unicode.Is(unicode.Dash, r), r == '~':
		return '-'
	case strings.ContainsRune("‘’`´ʼ", r):
		return '\''
	case r == 'İ', r == 'ı':
		return 'i'
	}
	return r
}
