package receipt

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"time"
)

// columnNames is the order of [values] and of a [row].
const columnNames = "id, caller, chat, method, hash, per_caller, written, status, epoch, position, code, message, json"

// lastWritten is the end of the year 9999, in Unix milliseconds.
const lastWritten = 253402300799999

// now is a time that reads back as it was written, whatever the clock says.
func now() time.Time {
	return time.UnixMilli(min(max(time.Now().UnixMilli(), 0), lastWritten)).UTC()
}

// The values of the status column.
const (
	accepted = 1
	noOp     = 2
	rejected = 3
)

// answerColumns is an Answer as stored. What its status does not use is zero.
type answerColumns struct {
	status, position           int64
	epoch, code, message, json string
}

func (p Pointer) columns() answerColumns {
	return answerColumns{status: accepted, epoch: p.Epoch, position: p.Seq}
}

func (n NoOp) columns() answerColumns {
	return answerColumns{status: noOp, json: string(n.Result)}
}

func (r Refusal) columns() answerColumns {
	return answerColumns{status: rejected, code: r.Code, message: r.Message, json: string(r.Details)}
}

// answer returns nil for an unknown status.
func (a answerColumns) answer() Answer {
	text := append(json.RawMessage(nil), a.json...)
	switch a.status {
	case accepted:
		return Pointer{a.epoch, a.position}
	case noOp:
		return NoOp{text}
	case rejected:
		return Refusal{a.code, a.message, text}
	}
	return nil
}

func values(r Receipt) []any {
	c, a := r.Command, r.Answer.columns()
	return []any{
		c.ID, c.Caller, c.Chat, c.Method, c.Hash[:], c.PerCaller, r.Written.UnixMilli(),
		a.status, a.epoch, a.position, a.code, a.message, a.json,
	}
}

// A row is a receipt as SQLite returns it: any column can hold any type.
type row [13]any

func (r *row) targets() []any {
	targets := make([]any, len(r))
	for i := range r {
		targets[i] = &r[i]
	}
	return targets
}

// decode accepts only what [values] can have written.
func (r row) decode() (Receipt, error) {
	if key, ok := r[2].(int64); ok { // the host's chats have integer keys
		r[2] = strconv.FormatInt(key, 10)
	}
	var (
		c                  Command
		a                  answerColumns
		hash               []byte
		perCaller, written int64
	)
	found := cmp.Or(
		as(&c.ID, r[0], "id"), as(&c.Caller, r[1], "caller"), as(&c.Chat, r[2], "chat"), as(&c.Method, r[3], "method"),
		as(&hash, r[4], "hash"), as(&perCaller, r[5], "per_caller"), as(&written, r[6], "written"),
		as(&a.status, r[7], "status"), as(&a.epoch, r[8], "epoch"), as(&a.position, r[9], "position"),
		as(&a.code, r[10], "code"), as(&a.message, r[11], "message"), as(&a.json, r[12], "json"),
	)
	copy(c.Hash[:], hash)
	c.PerCaller = perCaller == 1
	answer := a.answer()
	switch {
	case found != "":
	case len(hash) != len(c.Hash):
		found = "hash does not have 32 bytes"
	case perCaller != 0 && perCaller != 1:
		found = "per_caller is neither 0 nor 1"
	case written < 0 || written > lastWritten:
		found = "written is out of range"
	case answer == nil:
		found = "status is unknown"
	case answer.columns() != a:
		found = "status does not fit the answer"
	default:
		found = cmp.Or(c.flaw(), answerFlaw(answer))
	}
	if found != "" {
		return Receipt{}, unreadable(errors.New("a receipt's " + string(found)))
	}
	return Receipt{Command: c, Answer: answer, Written: time.UnixMilli(written).UTC(), Replayed: true}, nil
}

func as[T any](target *T, value any, column flaw) flaw {
	var ok bool
	if *target, ok = value.(T); !ok {
		return column + " has the wrong type"
	}
	return ""
}
