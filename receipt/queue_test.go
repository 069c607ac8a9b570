package receipt_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/sendproof/sendproof/receipt"
)

func TestManyCommandsShareFewConnections(t *testing.T) {
	const commands = 500
	h := openHost(t, newPath(t))
	var wg sync.WaitGroup
	for i := range commands {
		wg.Go(func() {
			c := withID(fmt.Sprint(i))
			_, err := h.Do(t.Context(), c, func(*sql.Tx) (receipt.Answer, error) {
				if _, err := h.Lookup(t.Context(), c); !errors.Is(err, receipt.ErrAbsent) {
					t.Errorf("a lookup inside the effect: %v", err)
				}
				if open := h.DB().Stats().OpenConnections; open > 8 {
					t.Errorf("%d connections are open", open)
				}
				return pointer, nil
			})
			if _, lookupErr := h.Lookup(t.Context(), c); err != nil || lookupErr != nil {
				t.Error(err, lookupErr)
			}
		})
	}
	wg.Wait()
}

func TestADeletedFileTakesNoCommand(t *testing.T) {
	h := openHost(t, newPath(t))
	must(t, os.Remove(h.path))
	_, doErr := h.Do(t.Context(), send, func(*sql.Tx) (receipt.Answer, error) { return nil, errors.New("the effect ran") })
	_, lookupErr := h.Lookup(t.Context(), send)
	putErr := h.PutChat(t.Context(), "new")
	_, insertErr := h.Insert(t.Context(), h.begin(), send, pointer)
	for _, err := range []error{doErr, lookupErr, putErr, insertErr} {
		if !errors.Is(err, receipt.ErrUnreadable) {
			t.Errorf("got %v", err)
		}
	}
}
