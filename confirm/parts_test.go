package confirm_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const link = "https://example.com"

var (
	toGroup    = confirm.Message{Group: "iMessage;+;chat5550100", Text: "hi"}
	linked     = confirm.Message{To: person, Text: "see " + link}
	fileFailed = verdict{Status: confirm.NotDelivered, Service: "iMessage", ErrorCode: 25}
)

func withFiles(text string, files ...string) confirm.Message {
	return confirm.Message{To: person, Text: text, Files: files}
}

func (s stage) group(service string) mt.ChatID {
	return s.Chat(mt.Chat{Group: service + ";+;chat5550100", Handles: []string{person, "+14155550101"}})
}

func (s stage) attach(text string, state mt.State, names ...string) {
	s.Row(mt.Row{Text: text, Files: names, State: state}, s.chat)
}

func at(after time.Duration, state mt.State) []mt.Step {
	return []mt.Step{{After: after, State: state}}
}

func split(words, link []mt.Step) mt.Script { return mt.Script{Steps: words, LinkSteps: link} }

func text(v verdict) confirm.Part {
	return confirm.Part{Kind: confirm.TextPart, Status: v.Status, Reason: v.Reason, ErrorCode: v.ErrorCode}
}

func file(index int, v verdict) confirm.Part {
	p := text(v)
	p.Kind, p.Index = confirm.FilePart, index
	return p
}

func half(arrived confirm.Half, v verdict) confirm.Part {
	p := text(v)
	p.Arrived = arrived
	return p
}

func TestGroups(t *testing.T) {
	in := func(services ...string) func(stage) {
		return func(s stage) {
			for _, service := range services {
				s.Row(mt.Row{Text: "hi", State: sent}, s.group(service))
			}
		}
	}
	scenes := []scene{
		{name: "under its own GUID", during: in("iMessage"), want: isSent},
		{name: "under any", during: in("any"), want: isSent},
		{name: "under SMS", during: in("SMS"), want: isSent},
		{name: "beside an empty twin", before: func(s stage) { s.group("iMessage") }, during: in("any"), want: isSent},
		{name: "a row in each twin", during: in("iMessage", "SMS"), want: ambiguous},
		{name: "failed", script: mt.Failed(), want: isNotDelivered},
		{name: "a member's direct chat", before: func(s stage) { s.group("any") }, during: func(s stage) { s.say("hi", delivered) }, want: noRow},
		{name: "another group of the same people", want: noRow, during: func(s stage) {
			s.Row(mt.Row{Text: "hi", State: delivered}, s.Chat(mt.Chat{Group: "iMessage;+;chat55501000", Handles: []string{person, "+14155550101"}}))
		}},
		{name: "a direct chat named like the group", want: noRow, during: func(s stage) {
			s.Row(mt.Row{Text: "hi", State: delivered}, s.Direct("chat5550100"))
		}},
		{name: "a member says the same", want: noRow, during: func(s stage) {
			s.Row(mt.Row{Text: "hi", From: person, State: delivered}, s.group("any"))
		}},
	}
	for i := range scenes {
		scenes[i].message, scenes[i].want = toGroup, scenes[i].want.wholeWindow()
	}
	run(t, scenes)
}

func TestFiles(t *testing.T) {
	alone, both, two := withFiles("", "/tmp/a.png"), withFiles("hi", "/tmp/a.png"), withFiles("", "a.png", "b.png")
	arrived := []confirm.Part{text(isDelivered), file(0, isDelivered)}
	afterError := verdict{Status: confirm.Delivered, Service: "iMessage", AfterError: true}
	run(t, []scene{
		{name: "a file alone", message: alone, script: mt.Delivered(), want: isDelivered.early().with(file(0, isDelivered))},
		{name: "a row for each part", message: both, script: mt.Delivered(), want: isDelivered.early().with(arrived...)},
		{name: "one row for both", message: both, during: func(s stage) { s.attach("hi", delivered, "a.png") }, want: isDelivered.early().with(arrived...)},
		{name: "the file is linked to the row late", message: both, want: isDelivered.after(5).with(arrived...), during: func(s stage) {
			id := s.say("hi", delivered)
			s.After(time.Second, func() { s.Must(s.UpdateRow(id, mt.Row{Text: "hi", Files: []string{"a.png"}, State: delivered})) })
		}},
		{name: "to a group", message: confirm.Message{Group: toGroup.Group, Files: alone.Files}, script: mt.Offline(),
			want: isSent.wholeWindow().with(file(0, isSent))},
		{name: "a name in the other normal form", message: withFiles("", "caf\u00e9.png"), want: isDelivered.early().with(file(0, isDelivered)),
			during: func(s stage) { s.attach("", delivered, "cafe\u0301.png") }},
		{name: "the file fails and is sent anew", message: both, want: afterError.wholeWindow().with(arrived...),
			script: mt.Script{Steps: at(0, delivered), FileSteps: []mt.Step{{State: failed}, {After: time.Second, NewRow: true, State: delivered}}}},

		{name: "sent is worse than delivered", message: both, script: mt.Script{Steps: at(0, delivered), FileSteps: at(0, sent)},
			want: isSent.wholeWindow().with(text(isDelivered), file(0, isSent))},
		{name: "not delivered is worse than sent", message: both, script: mt.Script{Steps: at(0, sent), FileSteps: mt.FileFailed().FileSteps},
			want: fileFailed.wholeWindow().with(text(isSent), file(0, fileFailed))},
		{name: "unconfirmed is worse than not delivered", message: both, during: func(s stage) { s.say("hi", failed) },
			want: noRow.wholeWindow().with(text(isNotDelivered), file(0, noRow))},
		{name: "only the second of two", message: two, during: func(s stage) { s.attach("", delivered, "b.png") },
			want: noRow.wholeWindow().with(file(0, noRow), file(1, isDelivered))},

		{name: "another file", message: alone, during: func(s stage) { s.attach("", delivered, "A.png") }, want: noRow.wholeWindow().with(file(0, noRow))},
		{name: "its name as text", message: alone, during: func(s stage) { s.say("a.png", delivered) }, want: noRow.wholeWindow().with(file(0, noRow))},
		{name: "the file twice", message: alone, want: ambiguous.wholeWindow().with(file(0, ambiguous)),
			during: func(s stage) { s.attach("", delivered, "a.png"); s.attach("", delivered, "a.png") }},
		{name: "the transfer fails on a row that looks well", message: alone, want: isNotYetSent.wholeWindow().with(file(0, isNotYetSent)),
			during: func(s stage) {
				s.attach("", sent, "a.png")
				s.After(time.Second, func() { s.Exec("UPDATE attachment SET transfer_state = 6") })
			}},
	})
}

func TestSplitLinks(t *testing.T) {
	to := func(text string) confirm.Message { return confirm.Message{To: person, Text: text} }
	rows := func(texts ...string) func(stage) {
		return func(s stage) {
			for _, text := range texts {
				s.say(text, delivered)
			}
		}
	}
	const other = "http://example.org"
	now := at(0, delivered)
	run(t, []scene{
		{name: "not split", message: linked, script: mt.Delivered(), want: isDelivered.early()},
		{name: "link first", message: to(other + "\nsee this"), script: split(now, now), want: isDelivered.early()},
		{name: "the link comes later", message: linked, script: split(now, at(2*time.Second, delivered)), want: isDelivered.after(7)},
		{name: "with its preview", message: linked, want: isDelivered.early(),
			during: func(s stage) { s.say("see", delivered); s.attach(link, delivered, "1F.pluginPayloadAttachment") }},
		{name: "a link at each end, cut at the first", message: to(other + " or " + link), during: rows(other, "or "+link), want: isDelivered.early()},
		{name: "a link at each end, cut at the last", message: to(other + " or " + link), during: rows(other+" or", link), want: isDelivered.early()},
		{name: "two links and nothing else", message: to(other + " " + link), during: rows(other, link), want: isDelivered.early()},
		{name: "the link is only sent", message: linked, script: split(now, at(0, sent)), want: isSent.wholeWindow()},
		{name: "with a file", message: withFiles(linked.Text, "a.png"), script: split(now, now),
			want: isDelivered.early().with(text(isDelivered), file(0, isDelivered))},

		{name: "the link alone", message: linked, during: rows(link), want: noRow.wholeWindow().with(half(confirm.LinkHalf, noRow))},
		{name: "the link fails", message: linked, script: split(now, at(0, failed)),
			want: isNotDelivered.wholeWindow().with(half(confirm.WordsHalf, isNotDelivered))},
		{name: "the link has not left", message: linked, script: split(now, at(0, unsent)),
			want: isNotYetSent.wholeWindow().with(half(confirm.WordsHalf, isNotYetSent))},
		{name: "both fail", message: linked, script: split(at(0, failed), at(0, failed)), want: isNotDelivered.wholeWindow()},
		{name: "the words beside a failed whole", message: linked, want: noRow.wholeWindow().with(half(confirm.WordsHalf, noRow)),
			during: func(s stage) { s.say(linked.Text, failed); s.say("see", delivered) }},
		{name: "whole and split", message: linked, during: rows(linked.Text, "see", link), want: ambiguous.wholeWindow()},
		{name: "the words twice", message: linked, during: rows("see", "see", link), want: ambiguous.wholeWindow()},
		{name: "the words edited into the link", message: linked, want: noRow.wholeWindow().with(half(confirm.WordsHalf, noRow)),
			during: func(s stage) {
				id := s.say("see", delivered)
				s.After(time.Second, func() { s.set(id, link, delivered) })
			}},
		{name: "one row is not both halves", message: to(link + " " + link), during: rows(link), want: noRow.wholeWindow()},
		{name: "a link in the middle", message: to("see " + link + " now"), during: rows("see now", link), want: noRow.wholeWindow()},
		{name: "no link", message: to("see example.com"), during: rows("see", "example.com"), want: noRow.wholeWindow()},
	})
}

func TestRecheckFindsALinkThatCameAfterTheWindow(t *testing.T) {
	s := newStage(testbed.New(t))
	r := s.play(linked, split(at(0, delivered), at(6*time.Second, delivered)))
	expect(t, r, noRow.wholeWindow().with(half(confirm.WordsHalf, noRow)))
	s.wait(time.Second)
	s.say("see", delivered) // typed by hand: the first row has decided the words
	r = s.recheck(r)
	expect(t, r, isDelivered.after(1))
	s.say(linked.Text, delivered)
	expect(t, s.recheck(r), isDelivered.after(1))
}

func TestTheSummarySaysWhichPartsArrived(t *testing.T) {
	now := at(0, delivered)
	for _, c := range []struct {
		message confirm.Message
		script  mt.Script
		want    string
	}{
		{withFiles("hi", "a.png"), mt.FileFailed(), "Part of the message was not delivered. The text was delivered. " +
			"The file at index 0 was not delivered (Messages error 25: it could not read or convert a file). " +
			"Do not repeat what went out. Send the rest again only if the person asks."},
		{withFiles("hi", "a.png", "b.png"), mt.Script{Steps: at(0, sent), FileSteps: []mt.Step{}},
			"The text was sent. The file at index 0 is not confirmed. The file at index 1 is not confirmed. Do not send it again."},
		{withFiles("hi", "a.png"), mt.Failed(), "registered with that service). Send it again only if the person asks."},
		{linked, split(now, []mt.Step{}), "The text's words went out, but its link is not confirmed."},
		{linked, split(at(0, failed), now), "The text's link went out, but the rest of it was not delivered"},
	} {
		if got := newStage(testbed.New(t)).play(c.message, c.script).Summary(); !strings.Contains(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
