package window

import "strings"

type set map[string]bool

func setOf(words string) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

// has reports whether the element's role or subrole is in the set.
func (s set) has(e Element) bool { return s[e.Role] || s[e.Subrole] }

const (
	lists   = "AXList AXTable AXOutline "
	toggles = "AXCheckBox AXRadioButton AXSwitch AXToggle AXDisclosureTriangle "
)

var (
	listRoles   = setOf(lists)
	toggleRoles = setOf(toggles)

	// These are shown even when they have nothing to say, for the shape they give.
	structureRoles = setOf(lists + "AXSheet AXDialog AXWebArea AXRow AXMenu AXMenuBar AXToolbar AXTabGroup AXBrowser")

	// These are layout and no more, when they have nothing to say.
	wrapperRoles = setOf("AXGroup AXGenericElement AXUnknown AXSplitGroup AXScrollArea AXLayoutArea AXLayoutItem")

	// Text in a web page can flow through these, and through wrappers.
	inlineRoles = setOf("AXStaticText AXLink AXImage AXButton")

	// In a web page, a single text inside one of these is shown as its value.
	holderRoles = setOf("AXRow AXTextField AXTextArea")

	fieldRoles = setOf("AXTextField AXTextArea AXComboBox")

	// The value of these is a state or a number, and not text.
	gaugeRoles = setOf(toggles + "AXSlider AXScrollBar AXValueIndicator AXSplitter AXProgressIndicator AXLevelIndicator")

	controlRoles = setOf(toggles + "AXButton AXPopUpButton AXMenuButton AXLink AXTab AXTabButton AXMenuItem AXMenuBarItem AXSlider AXComboBox")
	chromeRoles  = setOf("AXCloseButton AXMinimizeButton AXZoomButton AXFullScreenButton")
)

// isRoleName reports a role that is safe to print without quotes.
func isRoleName(s string) bool { return isWord(s, 64, "_") }

// isWord reports 1 to limit characters that are ASCII letters, digits or in extra.
func isWord(s string, limit int, extra string) bool {
	return s != "" && len(s) <= limit && !strings.ContainsFunc(s, func(r rune) bool {
		return !('a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(extra, r))
	})
}
