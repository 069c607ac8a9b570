package window_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

func TestShapesOfRealApps(t *testing.T) {
	for _, tc := range []struct {
		name string
		kids []*node
		want []string
	}{
		{"native", []*node{
			el("AXToolbar", button("Share")),
			el("AXSplitGroup", el("AXScrollArea", el("AXTextArea").titled("Body").valued("Hello").writable().focused())),
		}, []string{
			`AXToolbar`,
			`  AXButton label="Share" actions=press`,
			`AXTextArea label="Body" value="Hello" focused actions=set`,
		}},
		{"Catalyst, with its text in descriptions", []*node{
			group(group(el("AXGenericElement").described("\u200EHi there")).described("Messages")),
		}, []string{
			`AXGroup label="Messages"`,
			`  AXGenericElement label="Hi there"`,
		}},
		{"Electron, with dozens of wrappers", []*node{
			nest(10, "AXGroup", el("AXWebArea", nest(40, "AXGroup", text("Hi"), group(button("Send")).can("AXShowMenu", "AXScrollToVisible")))),
		}, []string{
			`AXWebArea`,
			`  AXStaticText value="Hi"`,
			`  AXButton label="Send" actions=press`,
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := snap(t, tc.kids...)
			same(t, "lines", outline(s), tc.want)
			same(t, "stop", s.Stop, "none")
		})
	}
}

func TestElementLine(t *testing.T) {
	x300 := strings.Repeat("é", 300)
	for _, tc := range []struct {
		name string
		node *node
		want string // "" if it is not shown
	}{
		{"the title comes first", &node{role: "AXImage", info: window.Info{Title: "t", Description: "d", Placeholder: "p"}}, `AXImage label="t"`},
		{"then the description", &node{role: "AXImage", info: window.Info{Title: " \u200B", Description: "d", Placeholder: "p"}}, `AXImage label="d"`},
		{"then the placeholder", &node{role: "AXImage", info: window.Info{Placeholder: "p", Disabled: true}}, `AXImage label="p" disabled`},
		{"nothing to say", el("AXImage").id("icon"), ``},
		{"a value on any role", el("AXGenericElement").valued("42"), `AXGenericElement value="42"`},
		{"a toggle that is on", el("AXCheckBox").valued("1"), `AXCheckBox value="on"`},
		{"a toggle that is off", el("AXButton").sub("AXToggle").valued("0"), `AXButton/AXToggle value="off"`},
		{"a number is no toggle", el("AXSlider").valued("1").writable(), `AXSlider value="1"`},
		{"actions in a fixed order", el("AXComboBox").can("AXPick", "AXConfirm", "AXDecrement", "AXRaise", "AXIncrement", "AXShowMenu", "AXPress").writable(),
			`AXComboBox actions=press,menu,adjust,confirm,pick,set`},
		{"incrementing alone", el("AXSlider").can("AXIncrement"), `AXSlider actions=adjust`},
		{"decrementing alone", el("AXSlider").can("AXDecrement"), `AXSlider actions=adjust`},
		{"a group with only a menu", group().can("AXShowMenu"), ``},
		{"a group with a menu and an identifier", group().can("AXShowMenu").id("x"), `AXGroup actions=menu`},
		{"a group that can be pressed", group().can("AXPress"), `AXGroup actions=press`},

		{"the longest role", el(strings.Repeat("R", 57) + "azAZ09_").valued("v"), strings.Repeat("R", 57) + `azAZ09_ value="v"`},
		{"a role that is too long", el(strings.Repeat("R", 65)).valued("v"), `AXUnknown value="v"`},
		{"no role", el("").valued("v"), `AXUnknown value="v"`},
		{"a role and subrole that forge fields", el("AXButton secure").sub("é").valued("v"), `AXUnknown value="v"`},

		{"the longest texts", text(x300).titled(x300), `AXStaticText label="` + x300 + `" value="` + x300 + `"`},
		{"a label that is too long", group().titled(x300 + "x").described("d"), `AXGroup label_chars=301`},
		{"a value that is too long", group().valued(x300 + "x"), `AXGroup value_chars=301`},
		{"texts of ten times the limit", text(strings.Repeat(x300, 10)).titled(strings.Repeat(x300, 10)), `AXStaticText label_chars=3000 value_chars=3000`},
		{"a value that was not fetched", &node{role: "AXTextArea", chars: 5000}, `AXTextArea value_chars=5000`},
		{"a value longer than the app admits", &node{role: "AXTextArea", value: x300 + "x", chars: 1}, `AXTextArea value_chars=301`},
		{"a URL in a label", el("AXLink").titled("example.com/a?t=s"), `AXLink label="example.com/a" redacted`},
		{"a URL in a value", text("example.com/a#s"), `AXStaticText value="example.com/a" redacted`},
		{"text that forges a line", text("a\"\nAXButton \u202Elabel=\"b\\"), `AXStaticText value="a\" AXButton label=\"b\\"`},

		{"no area", button("b").at(10, 10, 0, 20), ``},
		{"just outside the window", button("b").at(800, 10, 20, 20), ``},
		{"just inside the window", button("b").at(799, 599, 20, 20), `AXButton label="b" actions=press`},
		{"a container with no area", group(text("v")).at(0, 0, 0, 0), `AXStaticText value="v"`},
		{"no value to give", button("b").valued("junk").hooked(on("Value", failing(errors.ErrUnsupported))), `AXButton label="b" actions=press`},
		{"no info to give", text("v").titled("junk").hooked(on("Info", failing(errors.ErrUnsupported))), `AXStaticText value="v"`},
		{"no children to give", text("v").hooked(on("Children", failing(errors.ErrUnsupported))), `AXStaticText value="v"`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			same(t, "line", strings.Join(outline(snap(t, tc.node)), "\n"), tc.want)
		})
	}
}

func TestStructureIsShownWithoutLabels(t *testing.T) {
	for role := range strings.FieldsSeq("AXSheet AXDialog AXWebArea AXList AXTable AXOutline AXRow AXMenu AXMenuBar AXToolbar AXTabGroup AXBrowser") {
		same(t, "lines", outline(snap(t, el(role))), []string{role})
	}
}

func TestAWindowWithNoAreaHidesNothing(t *testing.T) {
	s := mustRead(t, showing(win("Draft", text("v").at(5, 5, 9, 9), text("none").at(5, 5, 0, 0)).at(0, 0, 0, 0)))
	same(t, "lines", outline(s), []string{`AXStaticText value="v"`})
}

func TestSecureFields(t *testing.T) {
	for _, tc := range []struct {
		name  string
		field *node
		want  string
	}{
		{"by role", el("AXSecureTextField").titled("PIN"), `AXSecureTextField label="PIN" secure`},
		{"by subrole", el("AXTextField").sub("AXSecureTextField"), `AXTextField/AXSecureTextField secure`},
		{"with a wrapper's role", group().sub("AXSecureTextField"), `AXGroup/AXSecureTextField secure`},
		{"with a list's role", el("AXList").sub("AXSecureTextField"), `AXList/AXSecureTextField secure`},
		{"out of sight", el("AXSecureTextField").at(0, 0, 0, 0), ``},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var calls []string
			tc.field.valued("hunter2").writable().hooked(record(&calls)).kids = []*node{text("hunter2")}
			same(t, "line", strings.Join(outline(snap(t, tc.field)), "\n"), tc.want)
			same(t, "calls", calls, []string{"Role", "Info"})
		})
	}
}

func TestAnElementThatIsGoneIsSkipped(t *testing.T) {
	for _, method := range []string{"Role", "Info", "Value", "Children"} {
		s := snap(t, text("gone").hooked(on(method, failing(window.ErrGone))), text("next"))
		same(t, "lines after "+method, outline(s), []string{`AXStaticText value="next"`})
	}
}

func TestAnElementWithNoRoleIsAskedNothingMore(t *testing.T) {
	calls := 0
	unreadable := text("secret").hooked(func(context.Context, string) error { calls++; return errors.ErrUnsupported })
	same(t, "lines", outline(snap(t, unreadable, text("next"))), []string{`AXStaticText value="next"`})
	same(t, "calls", calls, 1)
}
