package typedstream

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/testing/archive"
	"github.com/sendproof/sendproof/internal/testing/samples"
)

func TestEveryRunOfApplesBodiesIsRead(t *testing.T) {
	var cases []struct {
		File string
		Text *string
	}
	if err := json.Unmarshal(samples.Read(t, "bodies/expected.json"), &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if c.Text == nil || *c.Text == "" {
			continue
		}
		data := samples.Read(t, "bodies/"+c.File)
		r := newRunReader(data)
		for r.err == nil && !r.accept(tagEnd) {
			r.run()
		}
		body, err := DecodeBody(data)
		if r.err != nil || err != nil || strings.Join(body.Parts, "") != *c.Text {
			t.Errorf("%s: %v, %v, %q", c.File, r.err, err, body.Parts)
		}
		t.Log(c.File, len(body.Parts), strings.Count(*c.Text, "\uFFFC"), len(body.Files))
	}
}

func TestApplesAttributes(t *testing.T) {
	voice, _ := DecodeBody(samples.Read(t, "bodies/crabstep-gpl3/Transcription.bin"))
	several, _ := DecodeBody(samples.Read(t, "bodies/crabstep-gpl3/MultiPart.bin"))
	if voice.Transcript != "This is a test" || len(voice.Files) != 1 || len(several.Parts) != 6 || len(several.Files) != 3 {
		t.Errorf("got %q and %q", voice, several)
	}
}

var threeBubbles = archive.Of(
	archive.Run{Text: "👍", Part: 0}, archive.Run{Text: "é", Part: 0},
	archive.Run{Text: "\uFFFC", Part: 1, File: "F", Transcript: "hello"}, archive.Run{Text: "2", Part: 300})

func TestBody(t *testing.T) {
	got, err := DecodeBody(threeBubbles)
	if diff := cmp.Diff(Body{[]string{"👍é", "\uFFFC", "2"}, []string{"F"}, "hello"}, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestDamagedAttributesLoseOnlyThemselves(t *testing.T) {
	const text = "👍é\uFFFC2"
	for at := strings.Index(string(threeBubbles), text) + len(text) + 1; at < len(threeBubbles); at++ {
		spoil := func(with string) string { return string(threeBubbles[:at]) + with + string(threeBubbles[at+1:]) }
		for _, damaged := range []string{string(threeBubbles[:at]), spoil("\x84"), spoil("\xff"), spoil("\x82\xff\xff\xff\x7f"), spoil(strings.Repeat("\x84\x01@\x84\x85", 99))} {
			if body, err := DecodeBody([]byte(damaged)); strings.Join(body.Parts, "") != text || err != nil {
				t.Fatalf("damage at %d: got %q, %v", at, body.Parts, err)
			}
		}
	}
	if body, _ := DecodeBody(threeBubbles[:len(threeBubbles)-9]); body.Transcript != "hello" {
		t.Errorf("damage in the last run lost an earlier one: %q", body)
	}
}

func FuzzDecodeBody(f *testing.F) {
	f.Add(threeBubbles)
	f.Add(Encode("hi"))
	f.Add([]byte(upToLength + "\x02hi\x86\x84\x02iI\x01\x01\x92\x84\x94\x84\x11[2c]*fd{_R=QQ}c@@ab\x84\x92\x83abcd\x01\x02\x03c\x93\x85\x86\x97\x01\x01\x86"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, textErr := Decode(data)
		body, err := DecodeBody(data)
		if err != textErr || strings.Join(body.Parts, "") != text {
			t.Fatalf("got %q, %v, and the text is %q, %v", body.Parts, err, text, textErr)
		}
		for _, s := range append(body.Parts, body.Transcript) {
			if !utf8.ValidString(s) {
				t.Fatalf("%q is not UTF-8", s)
			}
		}
		if _, may := Glance(data); body.Transcript != "" && !may {
			t.Fatal("the quick test missed a transcript")
		}
	})
}
