package contacts

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts/internal/people"
)

// A history is what a Book asks of the Messages history. With no reader, or no
// file, it is empty.
type history struct{ reader *reader.Reader }

func historyOf(r *reader.Reader) history { return history{r} }

func (h history) callingCode(context.Context) handle.CallingCode { return 0 }

func (h history) lastWorked(context.Context, []people.Address, handle.CallingCode) (map[handle.Handle]time.Time, error) {
	return nil, nil
}

func (h history) group(ctx context.Context, guid string) (reader.Chat, error) {
	if h.reader == nil {
		return reader.Chat{}, nil
	}
	return h.reader.Resolve(ctx, reader.Target{Group: guid})
}

func (h history) groupsCalled(ctx context.Context, name string) ([]reader.Chat, error) {
	key := people.Key(name)
	if h.reader == nil || key == "" {
		return nil, nil
	}
	chats, err := h.reader.FindChats(ctx, reader.ChatFilter{Name: key, Limit: 1000})
	if errors.Is(err, reader.ErrNoStore) {
		return nil, nil
	}
	return slices.DeleteFunc(chats, func(c reader.Chat) bool { return people.Key(c.Name) != key }), err
}
