package atspi

const (
	secureField = "AXSecureTextField"
	staticText  = "AXStaticText"
	textField   = "AXTextField"
	textArea    = "AXTextArea"
	topLevel    = "AXWindow"
	checkBox    = "AXCheckBox"
	radioButton = "AXRadioButton"
)

const rolePageTab = 37

// roles gives the macOS name for each value of AtspiRole that has one.
var roles = map[uint32]string{
	2:   topLevel, // alert
	7:   checkBox,
	8:   checkBox, // check menu item
	11:  "AXComboBox",
	16:  topLevel,  // dialog
	19:  topLevel,  // file chooser
	20:  "AXGroup", // filler
	23:  topLevel,  // frame
	26:  "AXImage", // icon
	27:  "AXImage",
	29:  staticText, // label
	31:  "AXList",
	32:  "AXRow", // list item
	33:  "AXMenu",
	34:  "AXMenuBar",
	35:  "AXMenuItem",
	37:  radioButton, // page tab
	38:  "AXTabGroup",
	39:  "AXGroup",   // panel
	40:  secureField, // password text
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
	88:  "AXLink",
	90:  "AXRow",
	95:  "AXWebArea",
	98:  "AXList", // list box
	103: "AXLevelIndicator",
	116: staticText,
}

func roleName(role uint32, s states) string {
	switch name := roles[role]; {
	case name == "":
		return "AXUnknown"
	case name == textField && s.has(stateMultiLine):
		return textArea
	default:
		return name
	}
}

// actionNames gives the macOS names of actions.
var actionNames = map[string]string{
	"click": "AXPress", "press": "AXPress", "toggle": "AXPress", "jump": "AXPress",
	"activate": "AXConfirm",
	"menu":     "AXShowMenu",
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
)

func (s states) has(bit int) bool { return len(s) > 0 && s[0]&(1<<bit) != 0 }
