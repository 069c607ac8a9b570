package receipt_test

import (
	"testing"

	"github.com/sendproof/sendproof/receipt"
)

func TestABadCommandIsRefused(t *testing.T) {
	h := newHost(t)
	refused := func(name string, c receipt.Command, words ...string) {
		t.Run(name, func(t *testing.T) {
			for _, call := range ways {
				_, err := call(h, c, pointer)
				wantError(t, err, receipt.ErrInvalid, words...)
			}
		})
	}
	refused("a zero hash", with(func(c *receipt.Command) { c.Hash = receipt.Hash{} }), "Command.Hash", "zero")
	for problem, value := range map[string]string{"empty": "", "too long": "secret" + longest[:1019], "NUL": "secret\x00"} {
		for field, c := range map[string]receipt.Command{
			"Command.Chat":   with(func(c *receipt.Command) { c.Chat = value }),
			"Command.Caller": with(func(c *receipt.Command) { c.Caller = value }),
			"Command.ID":     with(func(c *receipt.Command) { c.ID = value }),
			"Command.Method": with(func(c *receipt.Command) { c.Method = value }),
		} {
			refused(field+" "+problem, c, field, problem)
		}
	}
	equal(t, "runs of the effect", 0, h.runs)
	h.wantRows(0, 0)
}

func TestABadAnswerRollsTheEffectBack(t *testing.T) {
	tooLong := append(raw(" "), longestJSON...)
	tests := []struct {
		answer receipt.Answer
		want   string
	}{
		{nil, "the Answer is <nil>"},
		{(*receipt.Refusal)(nil), "by value"},
		{receipt.Pointer{Epoch: longest + "x"}, "Pointer.Epoch is too long"},
		{receipt.NoOp{Result: tooLong}, "NoOp.Result is too long"},
		{receipt.NoOp{Result: raw("secret")}, "NoOp.Result is not valid JSON"},
		{receipt.Refusal{Message: "secret"}, "Refusal.Code is empty"},
		{receipt.Refusal{Code: "no", Message: "secret\x00"}, "Refusal.Message holds a NUL"},
		{receipt.Refusal{Code: "no", Details: tooLong}, "Refusal.Details is too long"},
		{receipt.Refusal{Code: "no", Details: raw("{")}, "Refusal.Details is not valid JSON"},
	}
	h := newHost(t)
	for _, tt := range tests {
		t.Run(tt.want, func(t *testing.T) {
			for _, write := range writes {
				_, err := write(h, send, tt.answer)
				wantError(t, err, receipt.ErrInvalid, tt.want)
			}
		})
	}
	h.wantRows(0, 0)
}

func TestMissingArgumentsAreRefused(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	_, err := h.Do(ctx, send, nil)
	wantError(t, err, receipt.ErrInvalid, "effect is nil")
	_, err = h.Insert(ctx, nil, send, pointer)
	wantError(t, err, receipt.ErrInvalid, "transaction is nil")
	_, err = receipt.New(ctx, nil, hostOptions)
	wantError(t, err, receipt.ErrInvalid, "database is nil")
	_, err = receipt.Open(ctx, "")
	wantError(t, err, receipt.ErrInvalid, "path is empty")
	_, err = receipt.Open(ctx, t.TempDir())
	wantError(t, err, receipt.ErrInvalid, "folder")
}

func TestBadOptionsChangeNothing(t *testing.T) {
	tests := []struct {
		name    string
		options receipt.Options
		want    string
	}{
		{"SQL as a table", receipt.Options{ChatTable: `chats"; DROP TABLE journal; --secret`, ChatKey: "id"}, "Options.ChatTable must"},
		{"SQL as a key", receipt.Options{ChatTable: "chats", ChatKey: "id)\nid"}, "Options.ChatKey must"},
		{"a table without a key", receipt.Options{ChatTable: "chats"}, "Options.ChatKey must"},
		{"a key without a table", receipt.Options{ChatKey: "id"}, "Options.ChatTable must"},
		{"a missing table", receipt.Options{ChatTable: "rooms", ChatKey: "id"}, "name no column"},
		{"a missing key", receipt.Options{ChatTable: "chats", ChatKey: "uuid"}, "name no column"},
		{"a key that is not unique", receipt.Options{ChatTable: "chats", ChatKey: "title"}, "not unique"},
		{"a negative version", receipt.Options{MaxUserVersion: -1}, "Options.MaxUserVersion"},
	}
	h := newDatabase(t, hostTables)
	before := h.bytes()
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := receipt.New(t.Context(), h.db, tt.options)
			wantError(t, err, receipt.ErrInvalid, tt.want)
		})
	}
	h.wantBytes(before)
}
