package messagestest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sendproof/sendproof/internal/addressbook"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// WriteContacts makes the files of Contacts, with these cards, in a folder that
// stands for ~/Library. Give that folder to contacts.New.
//
// A later call replaces all the cards, and an open Book sees that. It refuses to
// change a file that it did not make.
func WriteContacts(library string, cards ...Card) error {
	if err := writeContacts(library, cards); err != nil {
		return fmt.Errorf("messagestest: write Contacts in %s: %w", library, err)
	}
	return nil
}

func writeContacts(library string, cards []Card) error {
	ids := []string{""}
	earlier, err := os.ReadDir(filepath.Join(library, addressbook.Sources))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, folder := range earlier {
		ids = append(ids, folder.Name())
	}
	for _, c := range cards {
		if a := c.Account; a != (Account{}) && (a.ID == "." || !filepath.IsLocal(a.ID) || filepath.Base(a.ID) != a.ID) {
			return errors.New(`an account needs an ID that can name a folder, such as "iCloud"`)
		}
		if !slices.Contains(ids, c.Account.ID) {
			ids = append(ids, c.Account.ID)
		}
	}

	err = rewrite(filepath.Join(library, addressbook.Accounts), accountsSchema, func(w *writer) {
		w.exec(`DELETE FROM ZACCOUNT; DELETE FROM ZACCOUNTPROPERTY`)
		for _, id := range ids[1:] {
			isChild := slices.ContainsFunc(cards, func(c Card) bool { return c.Account == Account{id, true} })
			value, err := addressbook.Archive(isChild)
			w.fail(err)
			account := w.exec(`INSERT INTO ZACCOUNT (ZIDENTIFIER) VALUES (?)`, id)
			w.exec(`INSERT INTO ZACCOUNTPROPERTY (ZOWNER, ZKEY, ZVALUE) VALUES (?, ?, ?)`, account, addressbook.ChildKey, value)
		}
	})
	if err != nil {
		return err
	}
	for _, id := range ids {
		err := rewrite(filepath.Join(library, addressbook.Store(id)), cardsSchema, func(w *writer) {
			w.exec(`DELETE FROM ZABCDRECORD; DELETE FROM ZABCDPHONENUMBER; DELETE FROM ZABCDEMAILADDRESS; DELETE FROM ZABCDRELATEDNAME`)
			for _, c := range cards {
				if c.Account.ID == id {
					w.addCard(c)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// rewrite runs f in one transaction on a file, which it makes if need be.
func rewrite(path, schema string, f func(*writer)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	db, err := sqlite.Open(path, "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(OFF)")
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()

	w := writer{tx: tx}
	switch {
	case w.number(`SELECT count(*) FROM sqlite_schema`) == 0:
		w.exec(schema + `CREATE TABLE stand_in (unused)`)
	case w.number(`SELECT count(*) FROM sqlite_schema WHERE name = 'stand_in'`) == 0:
		w.fail(errors.New("it has Contacts or accounts that may be real: give an empty folder"))
	}
	if f(&w); w.err != nil {
		return w.err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	return sqlite.UseWAL(db)
}

// These have the tables and columns of Apple's files that say who is who.
const (
	cardsSchema = `
CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR);
INSERT INTO Z_PRIMARYKEY VALUES (19, 'ABCDGroup'), (22, 'ABCDContact'), (23, 'ABCDSubscribedContact');
CREATE TABLE ZABCDRECORD (
	Z_PK INTEGER PRIMARY KEY,
	Z_ENT INTEGER,
	ZDISPLAYFLAGS INTEGER,
	ZCONTAINERWHERECONTACTISME INTEGER,
	ZTITLE VARCHAR,
	ZFIRSTNAME VARCHAR,
	ZMIDDLENAME VARCHAR,
	ZLASTNAME VARCHAR,
	ZSUFFIX VARCHAR,
	ZNICKNAME VARCHAR,
	ZORGANIZATION VARCHAR
);
CREATE TABLE ZABCDPHONENUMBER (Z_PK INTEGER PRIMARY KEY, ZOWNER INTEGER, ZORDERINGINDEX INTEGER, ZLABEL VARCHAR, ZFULLNUMBER VARCHAR);
CREATE TABLE ZABCDEMAILADDRESS (Z_PK INTEGER PRIMARY KEY, ZOWNER INTEGER, ZORDERINGINDEX INTEGER, ZLABEL VARCHAR, ZADDRESS VARCHAR);
CREATE TABLE ZABCDRELATEDNAME (Z_PK INTEGER PRIMARY KEY, ZOWNER INTEGER, ZORDERINGINDEX INTEGER, ZLABEL VARCHAR, ZNAME VARCHAR);
`
	accountsSchema = `
CREATE TABLE ZACCOUNT (Z_PK INTEGER PRIMARY KEY, ZPARENTACCOUNT INTEGER, ZIDENTIFIER VARCHAR);
CREATE TABLE ZACCOUNTPROPERTY (Z_PK INTEGER PRIMARY KEY, ZOWNER INTEGER, ZKEY VARCHAR, ZVALUE BLOB);
`
)
