package receipt_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sendproof/sendproof/receipt"
)

func ExampleStore_Do() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "receipt")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	store, err := receipt.Open(ctx, filepath.Join(dir, "receipts.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	if _, err := store.DB().Exec("CREATE TABLE journal (seq INTEGER PRIMARY KEY, text TEXT)"); err != nil {
		log.Fatal(err)
	}
	if err := store.PutChat(ctx, "chat-1"); err != nil {
		log.Fatal(err)
	}

	for _, text := range []string{"hello", "hello", "goodbye"} {
		hash, err := receipt.HashOf(text)
		if err != nil {
			log.Fatal(err)
		}
		send := receipt.Command{Chat: "chat-1", Caller: "phone", ID: "op-1", Method: "send", Hash: hash}
		r, err := store.Do(ctx, send, func(tx *sql.Tx) (receipt.Answer, error) {
			at := receipt.Pointer{Epoch: "first"}
			err := tx.QueryRow("INSERT INTO journal (text) VALUES (?) RETURNING seq", text).Scan(&at.Seq)
			return at, err
		})
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Printf("%+v, replayed: %t\n", r.Answer, r.Replayed)
	}
	// Output:
	// {Epoch:first Seq:1}, replayed: false
	// {Epoch:first Seq:1}, replayed: true
	// receipt: the ID belongs to another command: the request differs: give a new command a new ID
}

func ExampleStore_Insert() {
	ctx := context.Background()
	db, err := sql.Open("sqlite", ":memory:?_pragma=foreign_keys(1)")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // each connection would have a memory of its own
	if _, err := db.Exec("CREATE TABLE chats (id TEXT PRIMARY KEY, turns INTEGER); INSERT INTO chats VALUES ('chat-1', 0)"); err != nil {
		log.Fatal(err)
	}
	store, err := receipt.New(ctx, db, receipt.Options{ChatTable: "chats", ChatKey: "id"})
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	addTurn := func(c receipt.Command) (receipt.Receipt, error) {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return receipt.Receipt{}, err
		}
		defer tx.Rollback()
		var at receipt.Pointer
		if err := tx.QueryRow("UPDATE chats SET turns = turns + 1 WHERE id = ? RETURNING turns", c.Chat).Scan(&at.Seq); err != nil {
			return receipt.Receipt{}, err
		}
		r, err := store.Insert(ctx, tx, c, at)
		if err != nil {
			return r, err
		}
		return r, tx.Commit()
	}

	hash, err := receipt.HashOf("hello")
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		r, err := addTurn(receipt.Command{Chat: "chat-1", Caller: "phone", ID: "op-1", Method: "send", Hash: hash})
		duplicate := errors.Is(err, receipt.ErrDuplicate)
		if err != nil && !duplicate {
			log.Fatal(err)
		}
		fmt.Printf("turn %d, duplicate: %t\n", r.Answer.(receipt.Pointer).Seq, duplicate)
	}
	// Output:
	// turn 1, duplicate: false
	// turn 1, duplicate: true
}

func ExampleHashOf() {
	for _, request := range []any{
		map[string]any{"text": "café", "count": 1},
		json.RawMessage(`{ "text": "caf\u00e9", "count": 1 }`),
		json.RawMessage(`{ "text": "caf\u00e9", "count": 1.0 }`),
	} {
		hash, err := receipt.HashOf(request)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%x\n", hash)
	}
	// Output:
	// e16e75f72e76464b189ba57d9fe4088f396f0b631649538ca5f81a7a6cf010eb
	// e16e75f72e76464b189ba57d9fe4088f396f0b631649538ca5f81a7a6cf010eb
	// 649817a1b0b574e51210c6c789b06248bd6a944c4ad1064a695fd727a9b68cc8
}
