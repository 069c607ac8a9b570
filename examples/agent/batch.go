package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/confirm/sendtool"
)

const batchName = "send_messages"

type batchArgs struct {
	Messages []sendArgs `json:"messages" jsonschema:"1 to 50, each as for send_message"`
}

func (a batchArgs) input() sendtool.BatchInput {
	return sendtool.BatchInput{Messages: each(a.Messages, sendArgs.input)}
}

type batchReport struct {
	Summary string   `json:"summary"`
	Entries []report `json:"entries"` // one for each message, in order

	outcome confirm.Outcome
}

func (r batchReport) LogValue() slog.Value {
	return slog.GroupValue(slog.Int("entries", len(r.Entries)))
}

func (m *messages) batchTool() tool[batchArgs, batchReport] {
	return tool[batchArgs, batchReport]{
		name: batchName, title: "Send several messages",
		description: "Send several Apple Messages, for which the person is asked once. Each gets a result as from " + sendName +
			", under the same rules. One that repeats an earlier send is left out.",
		describe: m.describeBatch, run: m.sendBatch,
		failed:  func(_ context.Context, a batchArgs, err error) reply { return replyToSendError(err, a.Messages...) },
		outcome: func(r batchReport) confirm.Outcome { return r.outcome },
	}
}

func (m *messages) describeBatch(ctx context.Context, a batchArgs) (approval.Action, error) {
	if err := m.checkSending(ctx, a.Messages...); err != nil {
		return approval.Action{}, err
	}
	action, err := m.sending.Batch().Describe(a.input())
	return action, blameInput(err)
}

func (m *messages) sendBatch(ctx context.Context, c approval.Call, a batchArgs) (batchReport, error) {
	batch := m.sending.Batch()
	result, err := batch.Run(ctx, c, a.input())
	if err != nil {
		return batchReport{}, refusalFor(err)
	}
	wentOut := 0
	entries := each(result.Entries, func(e outbox.Entry) report {
		r := m.reportOf(ctx, e)
		if e.Replayed {
			r.Note = "This call did not send it, because it repeats an earlier message. This is what became of that one."
		} else if e.Result.Status.Outcome() == confirm.Succeeded {
			wentOut++
		}
		return r
	})
	summary := fmt.Sprintf("Of this call's messages, %d of %d are known to have gone out. Report each by its own entry.", wentOut, len(entries))
	return batchReport{summary, entries, batch.Outcome(result)}, nil
}
