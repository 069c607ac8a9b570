package addressbook_test

import (
	"encoding/hex"
	"testing"

	"github.com/sendproof/sendproof/internal/addressbook"
)

// fromPython is the archive of true as Python's plistlib writes it.
const fromPython = "62706c6973743030d4010203040506090c5924617263686976657258246f626a656374735424746f70582476657273696f6e" +
	"5f100f4e534b657965644172636869766572a2070855246e756c6c09d10a0b54726f6f74800112000186a008111b24293244" +
	"474d4e5156580000000000000101000000000000000d0000000000000000000000000000005d"

func TestUnarchive(t *testing.T) {
	data, err := hex.DecodeString(fromPython)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := addressbook.Unarchive(data); !got || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	for n := range len(data) {
		if _, err := addressbook.Unarchive(data[:n]); err == nil {
			t.Errorf("the first %d bytes were taken for an answer", n)
		}
	}
}

func TestAnArchiveReadsBack(t *testing.T) {
	for _, want := range []bool{false, true} {
		data, err := addressbook.Archive(want)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := addressbook.Unarchive(data); got != want || err != nil {
			t.Errorf("%v reads as %v, %v", want, got, err)
		}
	}
}
