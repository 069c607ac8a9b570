package sendtool_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/sendtool"
	"github.com/sendproof/sendproof/internal/testing/child"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

func toMany(n int) (inputs []sendtool.Input) {
	for i := range n {
		inputs = append(inputs, sendtool.Input{To: fmt.Sprintf("+120255501%02d", i), Text: words})
	}
	return inputs
}

func TestABatch(t *testing.T) {
	inBothForms(t, func(h *host) {
		h.answer = approval.AllowChat
		h.Next(mt.Delivered(), mt.Script{}, mt.Failed(), mt.Script{Err: confirm.ErrNotSent})
		h.do("mom", toMom, "mom delivered")
		h.do("dad", sendtool.Input{To: dad, Text: "hi"}, "dad unconfirmed")
		h.cards, h.answer = nil, approval.AllowOnce

		// Neither a change of Contacts nor the end of a guard changes what the card showed.
		h.meanwhile = func() { h.wait(10 * time.Minute); h.names["Family"] = confirm.Recipient{To: mom} }
		batch := []sendtool.Input{
			toMom, {To: dad, Text: words, Service: "SMS"}, {To: "+12025550101", Text: words},
			{To: "Family", Text: "Dinner", Files: []string{h.file("menu.pdf")}},
		}
		h.doAll("a", batch, "mom delivered replayed", "a/1 not_delivered", "a/2 not_sent", "a/3 delivered")
		h.expectCard("Send 3 of these 4 messages? Those marked as a repeat are left out.",
			"1. To (a repeat, which will not be sent): Rita Vale, "+mom, "1. Text: "+words,
			"2. To (an earlier message to them is unconfirmed): "+dad+", by SMS", "2. Text: "+words,
			"3. To: +12025550101", "3. Text: "+words,
			"4. To: Family, "+family+", with Rita Vale, "+dad, "4. File, then Text: "+filepath.Join("DIR", "menu.pdf")+" (4 bytes)\nDinner",
			once)
		h.expectSentTo(mom, dad, dad, "+12025550101", family)
	})
}

func TestARetryOfABatch(t *testing.T) {
	inBothForms(t, func(h *host) {
		h.do("mom", toMom, "mom delivered")
		id := strings.Repeat("x", 1024)
		r, err := call(h, h.batch, id, sendtool.BatchInput{Messages: append(toMany(1), toMom)})
		h.Must(err)
		h.cards = nil
		h.doAll(id, append(toMany(1), toMom), r.Entries[0].ID+" delivered replayed", "mom delivered replayed")
		h.wait(time.Hour) // which ends the guard
		h.doAll(id, append(toMany(1), toMom), r.Entries[0].ID+" delivered replayed", "mom delivered replayed")
		h.expectCard()
		h.expectSentTo(mom, "+12025550100")
	})
}

func TestAMessageThatBecomesARepeatWhileThePersonDecides(t *testing.T) {
	h := newHost(t)
	h.twoPhase = true
	h.meanwhile = func() { h.meanwhile = nil; h.do("mom", toMom, "mom delivered") }
	h.doAll("a", append(toMany(1), toMom), "a/0 delivered", "mom delivered replayed")
}

func TestAMessageThatComesToShareAPartWhileThePersonDecides(t *testing.T) {
	h := newHost(t)
	h.twoPhase = true
	menu := []string{h.file("menu.pdf")}
	h.meanwhile = func() { h.meanwhile = nil; h.do("mom", sendtool.Input{To: mom, Files: menu}, "mom delivered") }
	batch := append(toMany(1), sendtool.Input{To: mom, Text: words, Files: menu})
	h.doAll("a", batch, "a/0 delivered", "a/1 not_sent")
	h.doAll("a", batch, "a/0 delivered replayed", "a/1 not_sent replayed")
}

func TestABatchIsRefusedWhole(t *testing.T) {
	h := newHost(t)
	for says, inputs := range map[string][]sendtool.Input{
		"there are 0 messages":              {},
		"there are 51 messages":             toMany(51),
		"messages[1]: nobody has that name": {toMom, {To: "Nobody", Text: words}},
		"messages[1]: confirm: the message": {toMom, {To: dad}},
		"index 0 and 2":                     {toMom, {To: dad, Text: words}, {To: "415 555 0109", Text: "running late."}},
	} {
		_, err := call(h, h.batch, "a", sendtool.BatchInput{Messages: inputs})
		if !errors.Is(err, approval.ErrPolicyDenied) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	h.expectCard()
	h.expectSentTo()
}

func TestABatchThatSendsNothingSaysWhy(t *testing.T) {
	h := newHost(t)
	h.tools.Chat = "never put"
	tool := h.tools.Batch()
	tool.Name = "other"
	gate, err := approval.Register(h.broker, tool)
	h.Must(err)
	r, err := call(h, gate, "a", sendtool.BatchInput{Messages: toMany(2)})
	if !errors.Is(err, receipt.ErrUnknownChat) || len(r.Entries) != 2 || !r.Entries[1].Result.SafeToRetry() {
		t.Errorf("got %v, %v", r, err)
	}
}

func TestFiftySMSWithAFileEach(t *testing.T) {
	h := newHost(t)
	h.Checker.Patience = 30 * time.Second
	inputs, sms := toMany(50), mt.Offline()
	sms.Takes = time.Second
	var want []string
	for i := range inputs {
		inputs[i].Service, inputs[i].Files = "SMS", []string{h.file(fmt.Sprint(i))}
		want = append(want, fmt.Sprint("a/", i, " sent"))
		h.Next(sms)
	}
	start := h.Now()
	h.doAll("a", inputs, want...)
	if took := h.Now().Sub(start); took != 55*time.Second {
		t.Errorf("it took %v, want 50 s to hand them over and one window", took)
	}
}

func TestMain(m *testing.M) { child.Main(m, child.Roles{"batcher": batcher}) }

// batcher sends three messages under the ID "a", with the history and the stores in
// the folder args[0]. It pauses before its step number args[1], or else at its end.
func batcher(args []string) error {
	messages, err := mt.New(args[0])
	if err != nil {
		return err
	}
	steps := 0
	step := func() {
		if steps++; fmt.Sprint(steps) == args[1] {
			child.Pause("paused")
		}
	}
	checker := &confirm.Checker{History: stepping{reader.New(messages.Path()), step}, Clock: messages, Interval: time.Second}
	h := &host{Bed: &testbed.Bed{Messages: messages, Checker: checker}, answer: approval.AllowOnce, meanwhile: step, inSender: step}
	if err := h.open(args[0]); err != nil {
		return err
	}
	_, err = call(h, h.batch, "a", sendtool.BatchInput{Messages: toMany(3)})
	child.Pause("paused")
	return err
}

// stepping takes a step before each read of a history.
type stepping struct {
	confirm.History
	step func()
}

func (s stepping) Baseline(ctx context.Context) (int64, error) {
	s.step()
	return s.History.Baseline(ctx)
}

func (s stepping) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	s.step()
	return s.History.Outgoing(ctx, q)
}

func TestABatchThatIsKilledAtEachStep(t *testing.T) {
	const card, newStore, eachSend, eachCheck = 1, 1, 2, 2
	for step := 1; step <= card+newStore+3*(eachSend+eachCheck); step++ {
		t.Run(fmt.Sprint(step), func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			h.close()
			p := child.Start(t, "batcher", h.dir(), fmt.Sprint(step))
			p.Await("paused")
			p.Kill()
			h.Must(h.open(h.dir()))
			h.wait(time.Hour)

			r, err := call(h, h.batch, "a", sendtool.BatchInput{Messages: toMany(3)})
			if step == card && !strings.Contains(fmt.Sprint(err), "nothing was sent") || step != card && len(r.Entries) != 3 {
				t.Errorf("the retry got %v, %v", r, err)
			}
			h.expectSentTo()

			r, err = call(h, h.batch, "b", sendtool.BatchInput{Messages: toMany(3)})
			h.Must(err)
			for i, in := range toMany(3) {
				// Only a kill between the commit and the sender leaves a message unsent.
				lost := step == card+newStore+(i+1)*eachSend
				page, _ := h.Reader.Messages(t.Context(), reader.Target{To: in.To}, 0, "")
				got := fmt.Sprint(len(page.Messages), " ", r.Entries[i].Result.Status)
				if want := map[bool]string{false: "1 delivered", true: "0 unconfirmed"}[lost]; got != want {
					t.Errorf("message %d: got %s, want %s", i, got, want)
				}
			}
		})
	}
}
