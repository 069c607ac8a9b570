package window

import (
	"errors"
	"testing"
)

func TestEveryListedIDIsWellFormedAndRefused(t *testing.T) {
	const prompts, terminals, managers, panes = 16, 12, 13, 15
	if got, want := len(refusedIDs), prompts+terminals+managers+panes; got != want {
		t.Errorf("the list has %d ids, want %d", got, want)
	}
	for id := range refusedIDs {
		if _, err := (Floor{}).Check(id); !errors.Is(err, ErrRefusedApp) {
			t.Errorf("Check(%q) = %v, want %v", id, err, ErrRefusedApp)
		}
	}
}
