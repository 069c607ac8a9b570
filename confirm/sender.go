package confirm

import (
	"context"

	"github.com/sendproof/sendproof/internal/ticket"
)

// A SendFunc hands a message to Messages, once, and never retries.
//
// Only one of its answers is believed: an error that wraps [ErrNotSent] and is
// not also a timeout. After nil or any other error the history decides, since
// a sender that is killed or times out may well have sent the message.
type SendFunc func(context.Context, Message) error

// ErrNotSent is wrapped by a [SendFunc] that knows that no part of the message
// went out, and by the refusal of an invalid message.
var ErrNotSent = ticket.ErrNotSent
