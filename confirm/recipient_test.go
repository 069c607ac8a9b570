package confirm_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/confirm"
)

func TestAPrintedRecipientIsNobody(t *testing.T) {
	r := confirm.Recipient{Name: "secret", To: "secret", Group: "secret", Members: []string{"secret"}}
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %s %v\n", r, &r, r, []confirm.Recipient{r})
	slog.New(slog.NewJSONHandler(&out, nil)).Info("found", "recipient", r)
	if got := out.String(); strings.Contains(got, "secret") || !strings.Contains(got, `"members":1`) {
		t.Errorf("it shows as:\n%s", got)
	}
}
