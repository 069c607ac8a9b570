package outbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

// An Entry is what is known about the message of one ID.
type Entry struct {
	Chat, ID  string
	To, Group string    // the recipient, as typed; empty after [Outbox.Forget]
	Started   time.Time // when its latest attempt began
	Result    confirm.Result
	Replayed  bool // Send found it there, and did not call the sender

	// Change rises, across the whole store, each time that a result changes.
	// It is the place from which [Outbox.Follow] goes on.
	Change int64
}

// entryJSON is what an Entry's JSON has beside its Result's.
type entryJSON struct {
	ID       string `json:"id"`
	Replayed bool   `json:"replayed"`
	Change   int64  `json:"change,omitempty"`
}

// MarshalJSON writes the entry for an agent: its Result's JSON, with "id",
// "replayed" and "change".
func (e Entry) MarshalJSON() ([]byte, error) {
	own, err := json.Marshal(entryJSON{e.ID, e.Replayed, e.Change})
	if err != nil {
		return nil, err
	}
	result, err := e.Result.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "%s,%s", bytes.TrimSuffix(own, []byte("}")), bytes.TrimPrefix(result, []byte("{"))), nil
}

// UnmarshalJSON reads what MarshalJSON wrote, which has no chat, recipient or
// start. The Result is as [confirm.Result.UnmarshalJSON] gives it.
func (e *Entry) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var own entryJSON
	var result confirm.Result
	if err := cmp.Or(json.Unmarshal(data, &own), json.Unmarshal(data, &result)); err != nil {
		return fmt.Errorf("outbox: this is not the JSON of an Entry: %w", err)
	}
	*e = Entry{ID: own.ID, Replayed: own.Replayed, Change: own.Change, Result: result}
	return nil
}

// String keeps the recipient out of fmt, and so out of a logged list of entries.
func (e Entry) String() string { return e.LogValue().String() }

// LogValue gives slog the entry without its recipient.
func (e Entry) LogValue() slog.Value {
	return slog.GroupValue(
		slog.String("chat", e.Chat), slog.String("id", e.ID),
		slog.Bool("replayed", e.Replayed), slog.Attr{Key: "result", Value: e.Result.LogValue()})
}
