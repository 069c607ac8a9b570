package window_test

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"testing"
	"time"

	"github.com/sendproof/sendproof/reader/window"
)

const (
	allowed   = "none"
	sensitive = "error refused_settings_pane"
	unknown   = "error refused_settings_pane_unknown"
)

func row(name string) *node { return el("AXRow", el("AXCell", el("AXImage"), text(name))) }

func sidebar(selected ...*node) *node {
	return el("AXOutline").at(0, 0, 200, 600).with(window.SelectedRows, selected...)
}

// pane is a window of System Settings with one row selected.
func pane(title, selected string, more ...*node) *node {
	return win(title, append([]*node{sidebar(row(selected))}, more...)...)
}

func settings(windows ...*node) *desktop {
	d := showing(windows...)
	d.apps[0].ID = "com.apple.systempreferences"
	return d
}

func readSettings(ctx context.Context, d *desktop, panes window.Panes) string {
	r := window.Reader{Source: d, Panes: panes}
	return outcome(r.Read(ctx, window.Request{AppID: "com.apple.SystemPreferences"}))
}

func TestPanesInEachLanguage(t *testing.T) {
	type language struct{ name, privacy, sharing, wifi, sound, access, general, about, disk string }
	for _, l := range []language{
		{"English", "Privacy & Security", "Sharing", "Wi\u2011Fi", "Sound", "Accessibility", "General", "About", "Full Disk Access"},
		{"German", "Datenschutz & Sicherheit", "Teilen", "WLAN", "Ton", "Bedienungshilfen", "Allgemein", "Info", "Festplattenvollzugriff"},
		{"French", "Confidentialité et sécurité", "Partage", "Wi\u2011Fi", "Son", "Accessibilité", "Général", "Informations", "Accès complet au disque"},
		{"Finnish", "Tietosuoja ja suojaus", "Jako", "Wi\u2011Fi", "Ääni", "Käyttöapu", "Yleiset", "Tietoja", "Koko levyn käyttö"},
	} {
		var panes window.Panes
		if l.name != "English" {
			panes = window.Panes{
				Sensitive: []string{l.privacy, l.sharing, "WLAN"}, Ordinary: []string{l.sound, l.access},
				General: []string{l.general}, GeneralPages: []string{l.about}, PrivacyPages: []string{l.disk, l.access},
			}
		}
		for _, tc := range []struct {
			name   string
			window *node
			want   string
		}{
			{"a sensitive title", pane(l.privacy, l.sound), sensitive},
			{"a sensitive title and no selection", win(l.wifi, sidebar()), sensitive},
			{"a deep link", win(l.access, sidebar()), unknown},
			{"a search", pane(l.sound, l.privacy, el("AXTextField").sub("AXSearchField").valued("x")), unknown},
			{"a sheet", pane(l.sound, l.sound, el("AXSheet")), unknown},
			{"a list with no position", pane(l.sound, l.sound, el("AXList")), unknown},
			{"a window with no id", pane(l.sound, l.sound).numbered(0), unknown},
			{"a sensitive row", pane("x", l.wifi), sensitive},
			{"a privacy page under another row", pane(l.disk, l.sound), sensitive},
			{"Accessibility, the privacy page", pane(l.access, l.privacy), sensitive},
			{"Accessibility, the pane", pane(l.access, l.access), allowed},
			{"General", pane(l.general, l.general), allowed},
			{"General with an ordinary page", pane(l.about, l.general), allowed},
			{"General with Sharing", pane(l.sharing, l.general), sensitive},
			{"General with a new page", pane(l.sound, l.general), unknown},
			{"an ordinary pane", pane("x", l.sound, el("AXSearchField")), allowed},
			{"a new pane", pane(l.sound, l.sound+" 2"), unknown},
		} {
			t.Run(l.name+"/"+tc.name, func(t *testing.T) {
				same(t, "outcome", readSettings(t.Context(), settings(tc.window), panes), tc.want)
			})
		}
	}
}

func TestPaneNames(t *testing.T) {
	panes := window.Panes{Ordinary: []string{"Network", "Caf\u00E9", ""}, Sensitive: []string{"Battery"}}
	for name, want := range map[string]string{
		"Wi\u2010Fi": sensitive, "Wi\u2015Fi": sensitive, "Wi\u2212Fi": sensitive, "Wi\u2016Fi": unknown,
		"ＶＰＮ": sensitive, "\u200E LOCK\u00A0screen": sensitive,
		"Network": sensitive, "Battery": sensitive, "Cafe\u0301": allowed, "Sound": allowed, "": unknown,
	} {
		same(t, name, readSettings(t.Context(), settings(pane("x", name)), panes), want)
	}
}

func TestFindingTheSelectedRow(t *testing.T) {
	sound := func() *node { return sidebar(row("Sound")) }
	wide := func(n int) *node { return sidebar(el("AXRow", append(blanks(n-2), text("Sound"))...)) }
	broken := func(n *node, method string) *node { return n.hooked(on(method, failing(errBoom))) }
	for _, tc := range []struct {
		name string
		kids []*node
		want string
	}{
		{"no list", nil, unknown},
		{"a list that has no selection to give", []*node{el("AXTable").at(0, 0, 9, 9)}, unknown},
		{"the leftmost list counts", []*node{sidebar(row("Sound")).at(1, 0, 9, 9), sidebar(row("VPN")), sound()}, sensitive},
		{"8 levels down", []*node{nest(7, "AXGroup", sound())}, allowed},
		{"9 levels down", []*node{nest(8, "AXGroup", sound())}, unknown},
		{"lists are not searched", []*node{sound(), el("AXList", el("AXList"), el("AXSheet")).at(300, 0, 9, 9)}, allowed},
		{"a secure field is not asked", []*node{sound(), el("AXSearchField").sub("AXSecureTextField").valued("x")}, allowed},
		{"a search too long to fetch", []*node{sound(), {role: "AXSearchField", chars: 301}}, unknown},
		{"400 elements", []*node{sound(), group(blanks(199)...), group(blanks(198)...)}, allowed},
		{"401 elements", []*node{sound(), group(blanks(199)...), group(blanks(199)...)}, unknown},
		{"401 children", append([]*node{sound()}, blanks(400)...), unknown},
		{"4,000 children", append([]*node{sound()}, blanks(4000)...), unknown},
		{"a name in a label", []*node{sidebar(el("AXRow").described("Sound"))}, allowed},
		{"the third selected row", []*node{sidebar(row("Sound"), row("x"), row("VPN"))}, sensitive},
		{"the fourth selected row", []*node{sidebar(row("Sound"), row("x"), row("x"), row("VPN"))}, allowed},
		{"General beside an ordinary row", []*node{sidebar(row("Sound"), row("General"))}, unknown},
		{"a name on a row's fourth level", []*node{sidebar(nest(3, "AXGroup", text("Sound")))}, allowed},
		{"a name on its fifth", []*node{sidebar(nest(4, "AXGroup", text("Sound")))}, unknown},
		{"a name in a row's 30th element", []*node{wide(30)}, allowed},
		{"a name in its 31st", []*node{wide(31)}, unknown},
		{"an element that is gone", []*node{sound(), group().hooked(on("Role", failing(window.ErrGone)))}, unknown},
		{"an element that hangs", []*node{sound(), group().hooked(on("Children", hang))}, unknown},
		{"an unreadable search field", []*node{sound(), broken(el("AXSearchField"), "Value")}, unknown},
		{"an unreadable list", []*node{broken(sound(), "Info")}, unknown},
		{"an unreadable selection", []*node{broken(sound(), "Children")}, unknown},
		{"a row's unreadable role", []*node{sidebar(row("Sound"), broken(row("x"), "Role"))}, unknown},
		{"a row's unreadable label", []*node{sidebar(row("Sound"), broken(row("x"), "Info"))}, unknown},
		{"a row's unreadable children", []*node{sidebar(row("Sound"), broken(row("x"), "Children"))}, unknown},
		{"an unreadable value in a row", []*node{sidebar(el("AXRow", text("Sound"), broken(text("x"), "Value")))}, unknown},
		{"no permission", []*node{group().hooked(on("Role", failing(fs.ErrPermission)))}, "error accessibility_not_granted"},
		{"cancellation", []*node{group().hooked(on("Role", failing(context.Canceled)))}, "error cancelled"},
	} {
		bubble(t, tc.name, func(t *testing.T) {
			same(t, "outcome", readSettings(t.Context(), settings(win("Sound", tc.kids...)), window.Panes{}), tc.want)
		})
	}
}

func TestEveryWindowIsGuarded(t *testing.T) {
	sound := pane("Sound", "Sound")
	for _, tc := range []struct {
		name    string
		windows []*node
		want    string
	}{
		{"a second window that is sensitive", []*node{sound, pane("VPN", "VPN")}, sensitive},
		{"a second window that is unknown", []*node{sound, win("x"), sound}, unknown},
		{"a second window that is gone", []*node{sound, nil}, unknown},
		{"sensitive outranks unknown", []*node{win("x"), pane("VPN", "VPN")}, sensitive},
		{"50 windows", slices.Repeat([]*node{sound}, 50), allowed},
		{"51 windows", slices.Repeat([]*node{sound}, 51), unknown},
		{"500 windows", slices.Repeat([]*node{sound}, 500), unknown},
	} {
		t.Run(tc.name, func(t *testing.T) {
			same(t, "outcome", readSettings(t.Context(), settings(tc.windows...), window.Panes{}), tc.want)
		})
	}
}

func TestNoTitleIsListedBeforeTheGuard(t *testing.T) {
	r := window.Reader{Source: settings(pane("Ann's network", "Network"))}
	_, err := r.Read(t.Context(), window.Request{AppID: "com.apple.systempreferences", Title: "no such title"})
	if !errors.Is(err, window.ErrRefusedPane) {
		t.Errorf("got %v, want %v", err, window.ErrRefusedPane)
	}
}

func TestTheGuardRunsAgainAfterTheWalk(t *testing.T) {
	for _, tc := range []struct {
		name   string
		inWalk func(*desktop)
		want   string
	}{
		{"the person moves to a sensitive pane", func(d *desktop) { d.windows[0] = pane("VPN", "VPN") }, sensitive},
		{"the person moves to an ordinary pane", func(d *desktop) { d.windows[0] = pane("Mouse", "Mouse") }, allowed},
		{"a sheet opens", func(d *desktop) { d.windows[0] = pane("Sound", "Sound", el("AXSheet")) }, unknown},
		{"the window gives way to another", func(d *desktop) { d.windows[0] = pane("Sound", "Sound").numbered(8) }, unknown},
		{"the app hangs", func(d *desktop) { d.hook = on("Windows", hang) }, unknown},
		{"no time is left", func(*desktop) { time.Sleep(3 * time.Second) }, unknown},
		{"permission is lost", func(d *desktop) { d.hook = on("Windows", failing(fs.ErrPermission)) }, "error accessibility_not_granted"},
	} {
		bubble(t, tc.name, func(t *testing.T) {
			d := settings()
			d.windows = []*node{pane("Sound", "Sound", text("v").hooked(on("Value", doing(func() { tc.inWalk(d) }))))}
			same(t, "outcome", readSettings(t.Context(), d, window.Panes{}), tc.want)
		})
	}
}
