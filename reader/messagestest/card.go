package messagestest

import (
	"cmp"
	"strings"
)

// A Card is a person or a company in Contacts.
type Card struct {
	First, Middle, Last, Nickname string
	Company                       string // where the person works; with no First or Last, the card is the company's

	Mobile    string    // short for an address with the label "mobile"
	Addresses []Labeled // phone numbers and email addresses, as typed

	Me        bool      // it is the owner's own card
	Relations []Labeled // such as {Label: "mother", Value: "Jane Doe"}

	Account Account // default: the Mac's own store
}

// Labeled is a value on a card. A label that Contacts offers, such as "mobile",
// "home fax" or "mother", is stored as Contacts stores it, and any other as it is.
type Labeled struct{ Label, Value string }

// An Account, such as iCloud, has a store of cards to itself.
type Account struct {
	ID    string // the name of its folder
	Child bool   // Screen Time has mirrored it from a child's device
}

// builtInLabels are the usual ones among those that Contacts translates.
const builtInLabels = `Mobile Home Work School Main HomeFAX WorkFAX Pager Other
	Mother Father Parent Brother Sister Son Daughter Child Friend Spouse Partner Assistant Manager
	Wife Husband Girlfriend Boyfriend Grandmother Grandfather MotherInLaw FatherInLaw`

func storedLabel(label string) string {
	unspaced := strings.NewReplacer(" ", "", "-", "").Replace(label)
	for builtIn := range strings.FieldsSeq(builtInLabels) {
		if strings.EqualFold(unspaced, builtIn) {
			return "_$!<" + builtIn + ">!$_"
		}
	}
	return label
}

func (w *writer) addCard(c Card) {
	isCompany := c.Company != "" && cmp.Or(c.First, c.Last) == ""
	id := w.exec(`INSERT INTO ZABCDRECORD
		(Z_ENT, ZFIRSTNAME, ZMIDDLENAME, ZLASTNAME, ZNICKNAME, ZORGANIZATION, ZDISPLAYFLAGS, ZCONTAINERWHERECONTACTISME)
		SELECT Z_ENT, nullif(?, ''), nullif(?, ''), nullif(?, ''), nullif(?, ''), nullif(?, ''), ?, nullif(?, 0)
		FROM Z_PRIMARYKEY WHERE Z_NAME = 'ABCDContact'`,
		c.First, c.Middle, c.Last, c.Nickname, c.Company, isCompany, c.Me)

	order := 0
	add := func(table, column string, l Labeled) {
		w.exec(`INSERT INTO `+table+` (ZOWNER, ZORDERINGINDEX, ZLABEL, `+column+`) VALUES (?, ?, nullif(?, ''), ?)`,
			id, order, storedLabel(l.Label), l.Value)
		order++
	}
	if c.Mobile != "" {
		add("ZABCDPHONENUMBER", "ZFULLNUMBER", Labeled{"mobile", c.Mobile})
	}
	for _, address := range c.Addresses {
		if strings.Contains(address.Value, "@") {
			add("ZABCDEMAILADDRESS", "ZADDRESS", address)
		} else {
			add("ZABCDPHONENUMBER", "ZFULLNUMBER", address)
		}
	}
	for _, relation := range c.Relations {
		add("ZABCDRELATEDNAME", "ZNAME", relation)
	}
}
