package reader_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestAliases(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		for _, address := range []string{person, other, "Sam@example.com", "kim@example.com", "ParcelCo"} {
			b.Direct(address)
			b.Chat(mt.Chat{Handles: []string{address}, Service: "SMS"})
		}
		if got := must(b.Reader.Aliases(t.Context(), hi)); got != nil {
			t.Errorf("before any are linked: %q", got)
		}
		b.SamePerson(person, "Sam@example.com", "ParcelCo")
		b.Exec("UPDATE handle SET person_centric_id = '' WHERE id IN (?, 'kim@example.com')", other)
		group := func(guid string) mt.ChatID { return b.Chat(mt.Chat{Group: guid}) }
		b.SameGroup(group("any;+;chat1"), group("SMS;+;chat2"), b.Direct(person))
		b.SameGroup(group("RCS;+;chat2"), group("any;+;chat3"))
		b.SameGroup(group("any;+;chat4"))

		for _, c := range []struct {
			name string
			m    confirm.Message
			want []string
		}{
			{"a number as typed", hi, []string{"sam@example.com"}},
			{"an email address", confirm.Message{To: "sam@example.com"}, []string{person}},
			{"an empty id links nobody", confirm.Message{To: other}, nil},
			{"a stranger", confirm.Message{To: "ann@example.com"}, nil},
			{"a group that has moved twice", confirm.Message{Group: "any;+;chat1"}, []string{"RCS;+;chat2", "SMS;+;chat2", "any;+;chat3"}},
			{"a group that has not", confirm.Message{Group: "any;+;chat4"}, nil},
		} {
			if diff := cmp.Diff(c.want, must(b.Reader.Aliases(t.Context(), c.m))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", c.name, diff)
			}
		}
		if _, err := b.Reader.Aliases(t.Context(), confirm.Message{}); !errors.Is(err, reader.ErrBadArgument) {
			t.Errorf("of nobody: %v", err)
		}
	})
}
