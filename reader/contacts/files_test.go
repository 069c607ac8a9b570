package contacts_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sendproof/sendproof/internal/addressbook"
	"github.com/sendproof/sendproof/reader/contacts"
)

func TestEveryCallSeesContactsAsItIsThen(t *testing.T) {
	eachSchema(t, []card{{First: "Sam", Mobile: "101"}}, func(t *testing.T, m *mac) {
		store := addressbook.Store("")
		m.expect("Sam", "Sam <101>")

		before, err := os.ReadFile(m.path(store))
		m.must(err)
		writer := m.open(store)
		_, err = writer.Exec(`UPDATE ZABCDPHONENUMBER SET ZFULLNUMBER = '102'`)
		m.must(err)
		m.expect("Sam", "Sam <102>")
		m.expectName("101", "")
		m.must(writer.Close())
		if after, err := os.ReadFile(m.path(store)); err != nil || !bytes.Equal(before, after) {
			t.Errorf("the edit was to be in the WAL alone: %v", err)
		}

		m.write(card{First: "Sam", Mobile: "102"}, card{First: "Sam", Mobile: "103", Account: google})
		m.expect("Sam", "one of: Sam <102>, Sam <103>")
		m.must(os.RemoveAll(filepath.Dir(m.path(addressbook.Store(google.ID)))))
		m.expect("Sam", "Sam <102>")

		m.must(os.RemoveAll(m.library))
		m.write(card{First: "Sam", Mobile: "104"})
		m.expect("Sam", "Sam <104>")
	})
}

func TestContactsMayAppearLater(t *testing.T) {
	library := filepath.Join(t.TempDir(), "a ?#%41 folder")
	m := &mac{contacts.New(library, nil), t, library}
	defer m.Close()
	m.expect("Sam", unknown)
	m.expectName("101", "")
	if _, err := os.Stat(library); err == nil {
		t.Error("the Book made its folder")
	}
	m.write(card{First: "Sam", Mobile: "101"})
	m.expect("Sam", "Sam <101>")
}

func TestOnlyCardsInStoresCount(t *testing.T) {
	eachSchema(t, []card{{First: "Sam", Mobile: "101"}, {First: "Sam", Mobile: "102"}, {First: "Jo", Mobile: "103", Account: iCloud}}, func(t *testing.T, m *mac) {
		m.exec(addressbook.Store(""), `
			UPDATE Z_PRIMARYKEY SET Z_ENT = Z_ENT + 100;
			UPDATE ZABCDRECORD SET Z_ENT = iif(Z_PK = 1, 119, 123); -- a list, and a subscribed card
			INSERT INTO ZABCDPHONENUMBER (ZOWNER, ZFULLNUMBER) VALUES (NULL, '104'), (99, '105'), (2, NULL), ('Sam', '106')`)
		m.must(os.WriteFile(m.path(addressbook.Sources+"/.DS_Store"), nil, 0o600))
		m.must(os.Mkdir(m.path(addressbook.Sources+"/EMPTY"), 0o700))
		m.must(os.Remove(m.path(addressbook.Accounts)))
		m.expect("Sam", "Sam <102>")
		m.expect("Jo", "Jo <103>")
	})
}

func TestAnOlderStore(t *testing.T) {
	m := newMac(t, nil, me("mother", "Jane"), card{First: "Jane", Mobile: "101", Relations: pairs("mother", "Joan")}, card{First: "Joan", Mobile: "102"})
	m.exec(addressbook.Store(""), `
		ALTER TABLE ZABCDRECORD RENAME ZCONTAINERWHERECONTACTISME TO ZSOURCEWHERECONTACTISME;
		ALTER TABLE ZABCDRECORD DROP ZDISPLAYFLAGS;
		UPDATE ZABCDRECORD SET ZSOURCEWHERECONTACTISME = ifnull(ZSOURCEWHERECONTACTISME, 0)`)
	m.expect("Mom", "Jane <101>")
}

func TestAChildsCardsAreLeftOut(t *testing.T) {
	cards := []card{
		{First: "Mom", Mobile: "101", Account: iCloud},
		{First: "Mom", Mobile: "102", Account: child},
		{Me: true, Relations: pairs("father", "Mom"), Account: child},
	}
	const own, both = "Mom <101>", "one of: Mom <101>, Mom <102>"
	for name, c := range map[string]struct{ sql, want string }{
		"as it is":           {`SELECT 1`, own},
		"in another case":    {`UPDATE ZACCOUNT SET ZIDENTIFIER = lower(ZIDENTIFIER)`, own},
		"another property":   {`UPDATE ZACCOUNTPROPERTY SET ZKEY = 'isPrimary'`, both},
		"the value is false": {`UPDATE ZACCOUNTPROPERTY SET ZVALUE = (SELECT ZVALUE FROM ZACCOUNTPROPERTY WHERE ZOWNER = 1)`, both},
		"an ancestor has the mark, in a circle": {`
			INSERT INTO ZACCOUNT VALUES (8, 9, 'parent'), (9, 2, NULL);
			UPDATE ZACCOUNT SET ZPARENTACCOUNT = 8 WHERE Z_PK = 2;
			UPDATE ZACCOUNTPROPERTY SET ZOWNER = 9 WHERE ZOWNER = 2`, own},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMac(t, nil, cards...)
			m.expect("Dad", unknown)
			m.expectName("102", "")
			m.exec(addressbook.Accounts, c.sql)
			m.expect("Mom", c.want)
		})
	}

	m := newMac(t, nil, cards...)
	m.must(os.WriteFile(m.path(addressbook.Store(child.ID)), []byte(strings.Repeat("damage", 100)), 0o600))
	m.expect("Mom", own)
}

func TestCallsBesideAWriter(t *testing.T) {
	sam := card{First: "Sam", Mobile: "101"}
	m := newMac(t, nil, sam)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range 50 {
				m.expect("Sam", "Sam <101>")
				m.expectName("101", "Sam")
			}
		})
	}
	for range 5 {
		m.write(card{First: "Jo", Mobile: "102"}, sam)
		m.write(sam)
	}
	readers.Wait()
}
