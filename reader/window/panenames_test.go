package window

import (
	"cmp"
	"testing"
)

func TestEveryEnglishNameHasItsEffect(t *testing.T) {
	names, en := Panes{}.names(), englishPanes
	for _, tc := range []struct {
		kind   string
		titles []string
		count  int
		row    string // "" for one with the title's name
		want   Code
	}{
		{"sensitive panes", en.Sensitive, 23, "Sound", ErrRefusedPane},
		{"ordinary panes", en.Ordinary, 22, "", ""},
		{"pages of General", en.GeneralPages, 12, "General", ""},
		{"privacy pages", en.PrivacyPages, 34, "Sound", ErrRefusedPane},
	} {
		if len(tc.titles) != tc.count {
			t.Errorf("there are %d %s, want %d", len(tc.titles), tc.kind, tc.count)
		}
		for _, title := range tc.titles {
			row := cmp.Or(tc.row, title)
			if got := names.judge(paneKey(title), []string{paneKey(row)}); got != tc.want {
				t.Errorf("%s under %s: got %q, want %q", title, row, got, tc.want)
			}
		}
	}
}
