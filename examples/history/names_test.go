package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/internal/addressbook"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func library(t *testing.T) string {
	dir := t.TempDir()
	err := mt.WriteContacts(dir,
		mt.Card{Me: true, Mobile: "+14155550100", Relations: []mt.Labeled{{Label: "mother", Value: "Jane Doe"}}},
		mt.Card{First: "Jane", Last: "Doe", Mobile: "+1 202 555 0101"},
		mt.Card{First: "Ann", Last: "Lee\x1b", Addresses: []mt.Labeled{{Value: "ann@example.com"}}, Nickname: "Annie"},
		mt.Card{First: "Ann", Last: "Roy"})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestNames(t *testing.T) {
	db, dir := standIn(t), library(t)
	for _, c := range []struct {
		line string
		exit cli.Exit
		says string
	}{
		{"chats", cli.OK, `Climbing (Jane Doe, Ann Lee\x1b) [1 unread]`},
		{"chats -json", cli.OK, `"participants":["+12025550101","ann@example.com"]`},
		{"chats -with Mom -with Annie", cli.OK, "any;+;chat1"},
		{"read -to Mom", cli.OK, "history: Mom is Jane Doe <+1 202 555 0101>\nChat with Jane Doe\n"},
		{"read -to climbing", cli.OK, `Ann Lee\x1b (unread)`},
		{"search -from Annie", cli.OK, "wall.png"},
		{"check -to Mom -text hi -at 2026-01-15T09:00Z", cli.OK, "delivered"},
		{"read -to Ann", cli.Failed, "\n  Ann Lee\\x1b <ann@example.com>\n  Ann Roy <no address>\n"},
		{"watch -to Jan", cli.Usage, "unknown name"},
		{"search -from Climbing", cli.Usage, "a group's"},
		{"read -to Climbing -group any;+;chat2", cli.Usage, "a group's"},
	} {
		exit, stdout, stderr := history(t, append([]string{"-db", db, "-contacts", dir}, strings.Fields(c.line)...)...)
		if exit != c.exit || !strings.Contains(stderr+stdout, c.says) {
			t.Errorf("%s: exit %d, want %d and %q in:\n%s%s", c.line, exit, c.exit, c.says, stderr, stdout)
		}
	}
}

func TestAWatchHasNames(t *testing.T) {
	db, mark := lively(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var out, errs strings.Builder
	untilReaction := writerFunc(func(p []byte) (int, error) {
		if strings.Contains(string(p), "reacted") {
			cancel()
		}
		return out.Write(p)
	})
	run(ctx, []string{"-db", db, "-contacts", library(t), "watch", "-to", "Mom", "-after", mark}, untilReaction, &errs)
	if !strings.Contains(out.String(), `Jane Doe reacted with like to "Lunch?"`) {
		t.Errorf("got:\n%s%s", &out, &errs)
	}
}

func TestWithoutContactsAddressesAreShown(t *testing.T) {
	db, dir := standIn(t), library(t)
	if err := os.WriteFile(filepath.Join(dir, addressbook.Store("")), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	exit, stdout, stderr := history(t, "-db", db, "-contacts", dir, "chats")
	if exit != cli.OK || !strings.Contains(stdout, "(+12025550101, ann@example.com)") || strings.Count(stderr, "showing no names") != 1 {
		t.Errorf("exit %d:\n%s%s", exit, stdout, stderr)
	}
	if exit, _, stderr := history(t, "-db", db, "-contacts", dir, "read", "-to", "Mom"); exit != cli.Failed || !strings.Contains(stderr, "store_read_failed") {
		t.Errorf("exit %d: %s", exit, stderr)
	}
}
