package typedstream

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sendproof/sendproof/internal/testing/samples"
)

// upToLength is a plain body as far as the length of its text.
var upToLength = string(bytes.TrimSuffix(Encode(""), []byte("\x00\x86\x86")))

func TestAppleBodies(t *testing.T) {
	var cases []struct {
		File string
		Text *string // nil: not a message body
	}
	if err := json.Unmarshal(samples.Read(t, "bodies/expected.json"), &cases); err != nil {
		t.Fatal(err)
	}
	decoded, refused := 0, 0
	for _, c := range cases {
		got, err := Decode(samples.Read(t, "bodies/"+c.File))
		switch {
		case c.Text == nil && err != nil:
			refused++
		case c.Text != nil && err == nil && got == *c.Text:
			decoded++
		default:
			t.Errorf("%s: Decode = %q, %v", c.File, got, err)
		}
	}
	if decoded != 45 || refused != 4 {
		t.Errorf("decoded %d and refused %d, want 45 and 4", decoded, refused)
	}
}

func TestRoundTrip(t *testing.T) {
	texts := []string{"a\u2184b", "\n\nleading breaks", "👍🏽"}
	for _, n := range []int{0, 1, 127, 128, 145, 146, 255, 256, 32767, 32768, 70000} {
		texts = append(texts, strings.Repeat("x", n))
	}
	for _, text := range texts {
		if got, err := Decode(Encode(text)); got != text || err != nil {
			t.Errorf("text of %d bytes: got %d bytes, %v", len(text), len(got), err)
		}
	}
}

func TestLengthsAreUnsignedInEveryWidth(t *testing.T) {
	for length, n := range map[string]int{
		"\xc8":                                 200,
		"\x81\x24\x01":                         292,
		"\x81\x40\x9c":                         40000,
		"\x82\x70\x11\x01\x00":                 70000,
		"\x87\x03\x00\x00\x00\x00\x00\x00\x00": 3,
	} {
		got, err := Decode([]byte(upToLength + length + strings.Repeat("x", n) + "\x86"))
		if len(got) != n || err != nil {
			t.Errorf("length % x: got %d bytes, %v; want %d", length, len(got), err, n)
		}
	}
}

func TestDamage(t *testing.T) {
	swap := func(from, to string) string { return strings.Replace(string(Encode("hi")), from, to, 1) }
	for _, c := range []struct {
		name, archive string
		want          error
	}{
		{"empty", "", errHeader},
		{"big-endian", swap("streamtyped", "typedstream"), errHeader},
		{"another root class", swap("NSAttributedString", "NSAttributedStrong"), errNotBody},
		{"another inner class", swap("NSString", "NSNumber"), errNotBody},
		{"another value type", swap("\x01+", "\x01i"), errNotBody},
		{"reference past the table", swap("\x85\x92", "\x85\x95"), errMalformed},
		{"broken class chain", swap("\x00\x85", "\x00\x01"), errMalformed},
		{"endless class chain", swap("\x00\x85", strings.Repeat("\x00\x84\x84\x01A", 40)), errMalformed},
		{"tag as a length", upToLength + "\x83hi\x86", errMalformed},
		{"length too short", upToLength + "\x01hi\x86", errMalformed},
		{"length of 2^64-1", upToLength + "\x87\xff\xff\xff\xff\xff\xff\xff\xffhi\x86", errTruncated},
		{"not UTF-8", upToLength + "\x01\xff\x86", errEncoding},
	} {
		if got, err := Decode([]byte(c.archive)); !errors.Is(err, c.want) || got != "" {
			t.Errorf("%s: Decode = %q, %v; want %v", c.name, got, err, c.want)
		}
	}
}

func TestEveryTruncationFails(t *testing.T) {
	whole := []byte(upToLength + "\x05hello\x86")
	for n := range len(whole) {
		if got, err := Decode(whole[:n]); err == nil {
			t.Errorf("first %d bytes decode to %q", n, got)
		}
	}
}

func TestClaimedLengthIsNotAllocated(t *testing.T) {
	archive := []byte(upToLength + "\x82\xff\xff\xff\x7fhi\x86")
	if n := testing.AllocsPerRun(10, func() { _, _ = Decode(archive) }); n != 0 {
		t.Errorf("%v allocations, want none", n)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Encode(""))
	f.Add(Encode("a\u2184b"))
	f.Add(Encode(strings.Repeat("👍", 80)))
	f.Fuzz(func(t *testing.T, archive []byte) {
		text, err := Decode(archive)
		if err != nil {
			return
		}
		if !utf8.ValidString(text) || !bytes.Contains(archive, []byte(text)) {
			t.Fatalf("text %q is not UTF-8 from the archive", text)
		}
		if again, err := Decode(Encode(text)); again != text || err != nil {
			t.Fatalf("%q came back as %q, %v", text, again, err)
		}
	})
}
