package confirm_test

import (
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
)

func TestAHugeFieldIsRefusedUncopied(t *testing.T) {
	huge := testbed.Huge()
	for field, m := range map[string]confirm.Message{
		"To":      {To: huge, Text: "hi"},
		"Group":   {Group: huge, Text: "hi"},
		"Text":    {To: person, Text: huge},
		"Files":   {To: person, Files: []string{huge}},
		"Service": {To: person, Text: "hi", Service: huge},
	} {
		testbed.CopiesNothing(t, field, func() {
			if _, err := confirm.NewTicket(m, 0, time.Now()); err == nil {
				t.Errorf("a huge %s was taken", field)
			}
		})
	}
}
