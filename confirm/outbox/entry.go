package outbox

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

// An Entry is what is known about the message of one ID.
type Entry struct {
	Chat, ID  string
	To, Group string    // the recipient, as typed
	Started   time.Time // when its latest attempt began
	Result    confirm.Result
	Replayed  bool // Send found it there, and did not call the sender
}

// MarshalJSON writes the entry for an agent: its Result's JSON, with "id" and
// "replayed".
func (e Entry) MarshalJSON() ([]byte, error) {
	id, err := json.Marshal(e.ID)
	if err != nil {
		return nil, err
	}
	result, err := e.Result.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `{"id":%s,"replayed":%t,%s`, id, e.Replayed, result[len("{"):]), nil
}

// String keeps the recipient out of fmt, and so out of a logged list of entries.
func (e Entry) String() string { return e.LogValue().String() }

// LogValue gives slog the entry without its recipient.
func (e Entry) LogValue() slog.Value {
	return slog.GroupValue(
		slog.String("chat", e.Chat), slog.String("id", e.ID),
		slog.Bool("replayed", e.Replayed), slog.Attr{Key: "result", Value: e.Result.LogValue()})
}
