package atspi

import "github.com/sendproof/sendproof/reader/window"

const (
	secureField = "AXSecureTextField"
	staticText  = "AXStaticText"
	textField   = "AXTextField"
	textArea    = "AXTextArea"
	topLevel    = "AXWindow"
	checkBox    = "AXCheckBox"
	radioButton = "AXRadioButton"
	group       = "AXGroup"
	list        = "AXList"
	unknown     = "AXUnknown"

	// Subroles.
	tab          = "AXTabButton"
	mainLandmark = "AXLandmarkMain"
)

const (
	roleFrame   = 23
	rolePageTab = 37
)

// roles gives the macOS name for each value of AtspiRole that has one.
var roles = map[uint32]string{
	2:   topLevel, // alert
	7:   checkBox,
	8:   checkBox, // check menu item
	11:  "AXComboBox",
	16:  topLevel,  // dialog
	19:  topLevel,  // file chooser
	20:  group,     // filler
	23:  topLevel,  // frame
	26:  "AXImage", // icon
	27:  "AXImage",
	29:  staticText, // label
	31:  list,
	32:  "AXRow", // list item
	33:  "AXMenu",
	34:  "AXMenuBar",
	35:  "AXMenuItem",
	37:  radioButton, // page tab
	38:  "AXTabGroup",
	39:  group,       // panel
	40:  secureField, // password text
	41:  "AXMenu",    // popup menu
	42:  "AXProgressIndicator",
	43:  "AXButton",
	44:  radioButton,
	45:  radioButton, // radio menu item
	48:  "AXScrollBar",
	49:  "AXScrollArea",
	51:  "AXSlider",
	52:  "AXIncrementor", // spin button
	53:  "AXSplitGroup",
	55:  "AXTable",
	56:  "AXCell",
	57:  "AXButton",  // column header
	60:  secureField, // terminal, which shows whatever was typed or printed
	61:  textField,
	62:  checkBox, // toggle button
	63:  "AXToolbar",
	65:  "AXOutline", // tree
	66:  "AXOutline", // tree table
	69:  topLevel,
	73:  staticText, // paragraph
	79:  textField,  // entry
	83:  "AXHeading",
	85:  group, // section
	87:  group, // form
	88:  "AXLink",
	90:  "AXRow",
	95:  "AXWebArea",
	98:  list, // list box
	103: "AXLevelIndicator",
	109: group, // article
	110: group, // landmark
	111: group, // log
	116: staticText,
	129: "AXButton", // menu button
	130: checkBox,   // switch
}

// classify returns the macOS names for a value of AtspiRole. It needs the
// element's states, interfaces and number of children.
func (n *node) classify(atspiRole uint32) (role, subrole string) {
	e := &n.element
	switch role = roles[atspiRole]; {
	case role == secureField:
		return role, ""
	case n.isWindow && role == group: // Qt's role for a plain window
		return topLevel, ""
	case !n.isWindow && role == topLevel, role == staticText && n.textIsChildren():
		return group, ""
	case role == textField && e.states.has(stateMultiLine):
		role = textArea
	case atspiRole == rolePageTab:
		return role, tab
	case role == "":
		role = unknown
	}
	// Whatever takes text can hide it. An app chooses its role and its states, so
	// they prove nothing: only isTextView can clear it.
	takesText := role == textField || role == textArea || e.has(editableText) && !e.has(number)
	if takesText && !n.toolkit.marksPasswords {
		return role, window.MaybeSecure
	}
	return role, ""
}

// actionNames gives the macOS names of actions.
var actionNames = map[string]string{
	"click": "AXPress", "press": "AXPress", "toggle": "AXPress", "jump": "AXPress",
	"activate": "AXConfirm",
	"menu":     "AXShowMenu",

	// Chromium's.
	"check": "AXPress", "uncheck": "AXPress", "select": "AXPress", "open": "AXPress",

	// Qt's.
	"Press": "AXPress", "Toggle": "AXPress", "ShowMenu": "AXShowMenu", "Increase": "AXIncrement", "Decrease": "AXDecrement",
}

// states is a set of AtspiStateType, as bits.
type states []uint32

const (
	stateActive    = 1
	stateChecked   = 4
	stateEditable  = 7
	stateFocused   = 12
	stateMultiLine = 17
	statePressed   = 20
	stateSelected  = 23
	stateSensitive = 24
	stateShowing   = 25
	stateVisible   = 30
)

func (s states) has(bit int) bool { return len(s) > 0 && s[0]&(1<<bit) != 0 }
