package window

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// Panes names the panes of System Settings, in addition to the built-in English
// names. A host adds the translations for every installed language: a pane that
// is not named is refused as unknown. Sensitive wins a clash.
//
// System Settings is read only if each of its windows shows an ordinary pane, both
// before and after the walk. For each window, the first of these that applies decides:
//
//  1. It has a sensitive title: [ErrRefusedPane].
//  2. It has no selected row, a search, a sheet, a list with no position, or no
//     id: [ErrRefusedUnknownPane].
//  3. A sensitive row is selected, or it has a privacy page's title under a row of
//     another name: [ErrRefusedPane].
//  4. General is selected: it is read if its title is an ordinary page of General.
//  5. An ordinary pane is selected: it is read.
//
// All else is unknown, and so is an error or a timeout in finding out.
type Panes struct {
	Sensitive    []string // never read
	Ordinary     []string // sidebar rows that may be read
	General      []string // the General pane itself
	GeneralPages []string // its pages that may be read
	PrivacyPages []string // the pages under Privacy & Security
}

// paneNames is Panes with the English names added, and each name as its key.
type paneNames struct{ sensitive, ordinary, general, generalPages, privacyPages set }

func (p Panes) names() paneNames {
	keys := func(lists ...[]string) set {
		s := set{}
		for _, name := range slices.Concat(lists...) {
			s[paneKey(name)] = true
		}
		delete(s, "") // a missing translation must not match a missing label
		return s
	}
	en := englishPanes
	return paneNames{
		sensitive:    keys(en.Sensitive, p.Sensitive),
		ordinary:     keys(en.Ordinary, p.Ordinary),
		general:      keys(en.General, p.General),
		generalPages: keys(en.GeneralPages, p.GeneralPages, en.General, p.General),
		privacyPages: keys(en.PrivacyPages, p.PrivacyPages),
	}
}

// paneKey is equal for the spellings of one name. Apple writes Wi‑Fi with a
// non-breaking hyphen, for one.
func paneKey(name string) string {
	return strings.Map(func(r rune) rune {
		if '\u2010' <= r && r <= '\u2015' || r == '\u2212' {
			return '-'
		}
		return r
	}, strings.ToLower(norm.NFKC.String(displaytext.Clean(name))))
}

// judge returns the refusal for a window, or "" if it may be read. It takes the
// keys of the title and of the names in the selected row; there are none of
// those if the selection is missing or cannot be trusted.
//
// A title is not enough to allow a window, because Accessibility is both an
// ordinary pane and a privacy page.
func (n paneNames) judge(title string, row []string) Code {
	selected := func(s set) bool {
		return slices.ContainsFunc(row, func(name string) bool { return s[name] })
	}
	switch {
	case n.sensitive[title]:
		return ErrRefusedPane
	case len(row) == 0:
		return ErrRefusedUnknownPane
	case selected(n.sensitive), n.privacyPages[title] && !slices.Contains(row, title):
		return ErrRefusedPane
	case selected(n.general):
		if n.generalPages[title] {
			return ""
		}
	case selected(n.ordinary):
		return ""
	}
	return ErrRefusedUnknownPane
}
