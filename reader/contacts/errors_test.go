package contacts_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/addressbook"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
)

var inTwoStores = []card{{First: "Sam", Mobile: "+12025550101"}, {First: "Jo", Mobile: "+12025550102", Account: iCloud}}

const isSam = "Sam <+12025550101>"

// expectFault checks that no name is resolved, and that an address goes through.
func (m *mac) expectFault(fault reader.Fault, remedy string) {
	m.t.Helper()
	ctx := m.t.Context()
	_, known := m.Recipient(ctx, "Sam")
	_, stranger := m.Recipient(ctx, "Zed")
	_, named := m.Named(ctx, "+12025550101")
	_, found := m.Find(ctx, "Sam")
	for _, err := range []error{known, stranger, named, found} {
		if !errors.Is(err, fault) || errors.Is(err, contacts.ErrUnknownName) ||
			!strings.Contains(err.Error(), remedy) || strings.Contains(err.Error(), m.library) {
			m.t.Errorf("got %v, want %v with %q", err, fault, remedy)
		}
	}
	m.expect("+12025550101", "<+12025550101>")
	m.expect("any;+;chat1", "<any;+;chat1>")
}

func TestRefusedAccess(t *testing.T) {
	source := addressbook.Store(iCloud.ID)
	for _, refused := range []string{
		addressbook.Store(""), source, path.Dir(source), addressbook.Sources, path.Dir(addressbook.Sources),
		addressbook.Accounts, path.Dir(addressbook.Accounts),
	} {
		t.Run(refused, func(t *testing.T) {
			m := macIn(t, testbed.Unprivileged(t), nil, inTwoStores...)
			m.expect("Sam", isSam)
			m.must(os.Chmod(m.path(refused), 0))
			m.expectFault(reader.ErrDenied, "Full Disk Access")
			m.must(os.Chmod(m.path(refused), 0o700))
			m.expect("Sam", isSam)
		})
	}
}

func TestAFileThatSeemsMissingInARefusedFolder(t *testing.T) {
	for _, hidden := range []string{addressbook.Store(iCloud.ID), addressbook.Sources, addressbook.Accounts} {
		t.Run(hidden, func(t *testing.T) {
			m := macIn(t, testbed.Unprivileged(t), nil, inTwoStores...)
			m.must(os.RemoveAll(m.path(hidden)))
			m.must(os.Chmod(m.path(path.Dir(hidden)), 0o300))
			m.expectFault(reader.ErrDenied, "Full Disk Access")
			m.must(os.Chmod(m.path(path.Dir(hidden)), 0o700))
		})
	}
}

func TestDamageToOneFileStopsEveryName(t *testing.T) {
	source := addressbook.Store(iCloud.ID)
	overwrite := func(file, content string) func(*mac) {
		return func(m *mac) { m.must(os.WriteFile(m.path(file), []byte(content), 0o600)) }
	}
	change := func(file, sql string) func(*mac) { return func(m *mac) { m.exec(file, sql) } }
	for name, damage := range map[string]func(*mac){
		"no database":        overwrite(source, strings.Repeat("damage", 100)),
		"an empty file":      overwrite(source, ""),
		"a folder":           func(m *mac) { m.must(errors.Join(os.Remove(m.path(source)), os.Mkdir(m.path(source), 0o700))) },
		"a missing table":    change(source, `DROP TABLE ZABCDPHONENUMBER`),
		"a missing column":   change(source, `ALTER TABLE ZABCDRECORD DROP ZFIRSTNAME`),
		"unknown records":    change(source, `UPDATE Z_PRIMARYKEY SET Z_NAME = 'New' || Z_NAME`),
		"the accounts":       overwrite(addressbook.Accounts, strings.Repeat("damage", 100)),
		"an account's mark":  change(addressbook.Accounts, `UPDATE ZACCOUNTPROPERTY SET ZVALUE = substr(ZVALUE, 1, 60)`),
		"a mark of no value": change(addressbook.Accounts, `UPDATE ZACCOUNTPROPERTY SET ZVALUE = NULL`),
	} {
		t.Run(name, func(t *testing.T) {
			m := newMac(t, nil, inTwoStores...)
			m.expect("Sam", isSam)
			damage(m)
			m.expectFault(reader.ErrReadFailed, "check that Contacts")
		})
	}
}

func TestALockedStoreIsBusy(t *testing.T) {
	m := newMac(t, nil, inTwoStores...)
	writer := m.open(addressbook.Store(iCloud.ID))
	_, err := writer.Exec(`PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE`)
	m.must(err)
	if _, err := m.Recipient(t.Context(), "Sam"); !errors.Is(err, reader.ErrBusy) {
		t.Errorf("got %v", err)
	}
	m.must(writer.Close())
	m.expect("Sam", isSam)
}

func TestACancelledCallAndAClosedBook(t *testing.T) {
	m := newMac(t, nil, inTwoStores...)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expect := func(ctx context.Context, want error) {
		for _, typed := range []string{"Sam", "+12025550101", "any;+;chat1"} {
			if _, err := m.Recipient(ctx, typed); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", typed, err, want)
			}
		}
	}
	expect(cancelled, context.Canceled)
	m.expect("Sam", isSam)
	m.must(m.Close())
	expect(t.Context(), fs.ErrClosed)
}

func TestAHugeNameIsRefusedUncopied(t *testing.T) {
	m, huge := newMac(t, nil, inTwoStores...), testbed.Huge()
	testbed.CopiesNothing(t, "a huge name", func() {
		_, recipient := m.Recipient(t.Context(), huge)
		_, find := m.Find(t.Context(), huge)
		if name, _ := m.Named(t.Context(), huge); name != "" || !errors.Is(recipient, reader.ErrBadArgument) || !errors.Is(find, reader.ErrBadArgument) {
			t.Errorf("got %q, %v and %v", name, recipient, find)
		}
	})
}

func TestNothingThatIsPrintedHasANameOrAnAddress(t *testing.T) {
	m := newMac(t, nil, card{First: "Secret", Last: "A", Addresses: pairs("secret", "secret@example.com")}, card{First: "Secret", Last: "B"})
	_, ambiguous := m.Recipient(t.Context(), "Secret")
	_, noAddress := m.Recipient(t.Context(), "Secret B")
	_, noMatch := m.Recipient(t.Context(), "Secret C")
	found, err := m.Find(t.Context(), "Secret")
	m.must(err)
	if !errors.Is(ambiguous, confirm.ErrAmbiguousRecipient) || !strings.Contains(ambiguous.Error(), "2 choices") {
		t.Errorf("got %v", ambiguous)
	}
	var out strings.Builder
	for _, v := range []any{ambiguous, noAddress, noMatch, found[0], found[0].Addresses[0]} {
		fmt.Fprintf(&out, "%v %+v\n", v, v)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "value", v)
	}
	if strings.Contains(strings.ToLower(out.String()), "secret") {
		t.Errorf("it printed:\n%s", &out)
	}
}
