package atspi

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/testing/desktoptest"
	"github.com/sendproof/sendproof/reader/window"
)

// readMarkup shows each piece of HTML in Chromium, in a block of its own.
func readMarkup(t *testing.T, markup []string) *window.Snapshot {
	t.Helper()
	var page strings.Builder
	page.WriteString(`<body style="font-size:12px">`) // so that every case is on screen
	for i, m := range markup {
		fmt.Fprintf(&page, "<div role=group aria-label=case%d>%s</div>", i, m)
	}
	d := desktoptest.Start(t)
	s := tap(t, d)
	d.Browse(page.String())

	var got *window.Snapshot
	desktoptest.Await(t, "the page", func() bool {
		got, _ = s.read(t.Context(), window.Request{AppID: "linux.chromium"})
		return got != nil && got.Stop == "none" && len(got.Search(`label="case`)) == len(markup)
	})
	return got
}

func TestChromiumShowsNoPartOfACutURL(t *testing.T) {
	markup := []string{
		`https://example.com/r?<wbr>token=SECRET`,
		`https://example.com/r?token=<b>SECRET</b>`,
		`<span>https://exam</span><span>ple.com/r</span><span>?</span><span>SECRET</span>`,
		`<a href=#>https://example.com/r?<wbr>token=SECRET</a>`,
		`<a href=#>https://example.com/r?</a>token=SECRET`,
		`https://example.com/r?token=<a href=#>SECRET</a>`,
		`https://example.com/r?token=<code>SECRET</code>`,
		`https://example.com/r?token=<button>SECRET</button>`,
		`https://ann:<b>SECRET</b>@example.com/r`,
		`<h3>https://example.com/r?<wbr>token=SECRET</h3>`,
		`<table border=1><tr><th>a<th>b<tr><td>https://example.com/r?<wbr>token=SECRET<td>c</table>`,
		`<div style="width:180px">https://example.com/r?<wbr><span id=wrapped>token=SECRET</span></div>`,
		`<div style="display:flex"><div>https://example.com/r?</div><div>token=SECRET</div></div>`,
		`<label>https://example.com/r?<wbr>token=SECRET <input type=checkbox></label>`,
		`https://example.com/r?<br>token=SECRET`,
		`https://example.com/r?<label>token=SECRET<input type=checkbox></label>`,
		`<button>https://example.com/r?</button>token=SECRET`,
		`<button><div>https://example.com/r?</div><div>token=SECRET</div></button>`,
		`<div contenteditable>https://example.com/r?<b>token=SECRET</b></div>`,
		`https://example.com/r <input type=password value=SECRET> <input style="-webkit-text-security:disc" value=SECRET>`,
	}
	got := readMarkup(t, markup)
	if len(got.Search("https://example.com/r")) < len(markup) || got.Search("SECRET") != nil {
		t.Errorf("want each URL without its secret:\n%s", got)
	}
}

func TestChromiumShowsNoSecretThatItsTreeDisguises(t *testing.T) {
	hidden := func(s string) string { return "<span aria-hidden=true>" + s + "</span>" }
	const query, masked = "https://example.com/r?t=", `style="-webkit-text-security:disc"`
	got := readMarkup(t, []string{
		// The start of a URL is hidden, or its end.
		hidden("https://example.com/r?") + "token=SECRET",
		hidden(query) + "SECRET and more",
		"see " + hidden(query) + "<b>SECRET</b>",
		hidden(query) + "<a href=#>SECRET</a>",
		"see " + hidden("https://ann:") + "SECRET@example.com/r",
		"https://example.com/r" + hidden("?t=") + "SECRET",
		hidden("https://example.com/d/") + "1a2b3c4d5eSECRET/edit",
		`<div style="width:140px">` + hidden(query) + "<wbr>SECRET</div>",
		`<div style="width:300px">` + hidden(query) + "1a2b3c4d5eSECRET and enough words to need a second line</div>",
		`<span aria-hidden=true style="font-size:0">https://example.com/r?</span>token=SECRET`,
		"<button>" + hidden("https://example.com/r?") + "token=SECRET</button>",
		"<label>" + hidden(query) + "1a2b3c4d5eSECRET <input type=checkbox></label>",
		"https://ann:SECRET" + hidden("@example.com"),

		// A name holds a part of a login.
		"<button>https://ann:SECRET</button>@example.com/r",
		"https://ann:<button>SECRET</button>@example.com/r",
		"<button>https://ann:</button>SECRET@example.com",
		"https://ann:<span role=checkbox>SECRET</span>@example.com",

		// A name is made from a field.
		"<button aria-labelledby=a>x</button><input id=a " + masked + " value=SECRET>",
		"<a href=#>Show <input " + masked + " value=SECRET></a>",
		"<button>Show <input type=password value=SECRET></button>",

		// None of this is secret.
		`<div style="text-align:center">WELCOME</div><div style="padding:14px">GitHub</div>`,
		hidden("★") + " Starred, track <b>1Z999AA10123456784</b> <button>Sign in now</button>",
	})
	if got.Search("SECRET") != nil || got.Search("••") != nil {
		t.Errorf("want no secret, and no length of one:\n%s", got)
	}
	wantLines(t, got, `AXStaticText value="and more" redacted`, `AXStaticText value="WELCOME"`, `AXStaticText value="GitHub"`,
		`AXStaticText value="Starred, track 1Z999AA10123456784"`, `AXButton label="Sign in now" actions=press`)
}
