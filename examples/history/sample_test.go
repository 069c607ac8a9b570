package main

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

var update = flag.Bool("update", false, "write "+sample+" again")

// sample is a small history that the stand-in wrote, for trying the commands.
const sample = "../../testdata/chat.db"

func TestTheSampleIsWhatTheStandInWrites(t *testing.T) {
	const sam, kim, team = "+12025550101", "+12025550102", "iMessage;+;chat1"
	b := testbed.New(t)
	b.Chat(mt.Chat{Group: team, Name: "Climbing", Handles: []string{sam, kim}})
	b.Next(mt.Answered("No problem, I’m at the café"), mt.NoIMessage(), mt.NoIMessage(), mt.TappedBack("like"))
	for _, m := range []confirm.Message{
		{To: sam, Text: "Running late"},
		{To: kim, Text: "Lunch?"},
		{To: kim, Text: "Lunch?", Service: "SMS"},
		{Group: team, Text: "Saturday at ten"},
	} {
		b.Must(b.Send(t.Context(), m))
		b.Must(b.Sleep(t.Context(), time.Hour))
	}
	if *update {
		b.Must(os.RemoveAll(sample))
		b.Exec("PRAGMA page_size = 512; VACUUM INTO ?", sample)
	}
	_, want, _ := history(t, "-db", b.Path(), "search")
	_, got, _ := history(t, "-db", sample, "search")
	if diff := cmp.Diff(want, got); diff != "" || got == "" {
		t.Errorf("run this test with -update (-want +got):\n%s", diff)
	}
}
