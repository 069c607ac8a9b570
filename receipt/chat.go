package receipt

import (
	"context"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// PutChat adds a chat to the store's own table. A chat that is there keeps its
// receipts. A store on the host's chat table refuses it.
func (s *Store) PutChat(ctx context.Context, chat string) error {
	return s.changeChat(ctx, "INSERT INTO sendproof_chats (id) VALUES (?) ON CONFLICT DO NOTHING", chat)
}

// DeleteChat deletes a chat from the store's own table, and with it its
// receipts, whose IDs then count as new. A chat that is not there is no error.
// A store on the host's chat table refuses it.
//
// If the store is from [Open] and holds an outbox, its file is then rewritten,
// so that the chat's recipients do not linger in it. Another connection that is
// in the middle of a query can delay that until the next call, which is no
// error.
func (s *Store) DeleteChat(ctx context.Context, chat string) error {
	if err := s.changeChat(ctx, "DELETE FROM sendproof_chats WHERE id = ?", chat); err != nil {
		return err
	}
	if err := s.scrub(ctx); err != nil && !errors.Is(err, sqlite.ErrLogInUse) {
		return fmt.Errorf("%w: the chat is deleted, but the file may hold traces of it: delete it again", explain(ctx, err))
	}
	return nil
}

// scrub spares a file that has only receipts the cost: they hold no address.
func (s *Store) scrub(ctx context.Context) error {
	if !s.db.Own {
		return nil
	}
	if shared, err := schema.SharesDatabase(ctx, s.db); !shared {
		return err
	}
	return s.db.Scrub(ctx)
}

func (s *Store) changeChat(ctx context.Context, query, chat string) error {
	if err := s.admit(required("Chat", chat)); err != nil {
		return err
	}
	if s.readOnly != nil {
		return s.readOnly
	}
	if s.options.ChatTable != "" {
		return invalid("the chats are the host's: write to Options.ChatTable itself")
	}
	return inTurn(ctx, s.db.Write, func() error {
		tx, err := s.db.BeginTx(ctx, nil)
		if err != nil {
			return explain(ctx, err)
		}
		defer tx.Rollback()
		if err := s.lock(ctx, tx); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, query, chat); err != nil {
			return explain(ctx, err)
		}
		return explain(ctx, tx.Commit())
	})
}
