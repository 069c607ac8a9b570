package receipt

import "context"

// PutChat adds a chat to the store's own table. A chat that is there keeps its
// receipts. A store on the host's chat table refuses it.
func (s *Store) PutChat(ctx context.Context, chat string) error {
	return s.changeChat(ctx, "INSERT INTO sendproof_chats (id) VALUES (?) ON CONFLICT DO NOTHING", chat)
}

// DeleteChat deletes a chat from the store's own table, and with it its
// receipts, whose IDs then count as new. A chat that is not there is no error.
// A store on the host's chat table refuses it.
func (s *Store) DeleteChat(ctx context.Context, chat string) error {
	return s.changeChat(ctx, "DELETE FROM sendproof_chats WHERE id = ?", chat)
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
}
