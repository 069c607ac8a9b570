// Package osascripttest puts a stand-in for osascript on a test's PATH. The
// stand-in is the test binary under another name:
//
//	func TestMain(m *testing.M) { osascripttest.Main(); m.Run() }
//
// It does not run AppleScript. It takes the arguments as package applescript's
// script does, records them, and writes the rows that Messages would.
package osascripttest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader/messagestest"
)

const name = "osascript"

// A Plan is what the stand-in does when it is run, in the order of the fields.
// The zero Plan says OK and does nothing.
type Plan struct {
	History         string    // the folder of a messagestest history to write to
	Now             time.Time // the date of the rows; default: the computer's
	Steps, ForFiles []messagestest.Step

	KillCaller bool
	Hang       bool   // until it is killed
	Stderr     string // if not empty, printed before it exits with status 1
}

// Raise returns the Stderr of a script that fails with these words and number.
func Raise(words string, number int) string {
	return fmt.Sprintf("412:447: execution error: %s (%d)\n", words, number)
}

// A Call is one run of the stand-in.
type Call struct {
	Args  []string
	Stdin string
}

// A StandIn is an installed stand-in.
type StandIn struct {
	t   testing.TB
	dir string
}

// Install makes the stand-in the only program on PATH until the test ends.
func Install(t testing.TB) *StandIn {
	s := &StandIn{t, t.TempDir()}
	binary, err := os.Executable()
	s.must(err)
	if err := os.Symlink(binary, filepath.Join(s.dir, name)); err != nil {
		t.Skip("the stand-in osascript needs symbolic links:", err)
	}
	t.Setenv("PATH", s.dir)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	s.Follow(Plan{})
	return s
}

// Follow sets the plan for the coming runs.
func (s *StandIn) Follow(p Plan) {
	data, err := json.Marshal(p)
	s.must(err)
	s.must(os.WriteFile(filepath.Join(s.dir, "plan"), data, 0o600))
}

// Calls returns the runs so far.
func (s *StandIn) Calls() (calls []Call) {
	data, err := os.ReadFile(filepath.Join(s.dir, "calls"))
	if !errors.Is(err, fs.ErrNotExist) {
		s.must(err)
	}
	for line := range bytes.Lines(data) {
		var c Call
		s.must(json.Unmarshal(line, &c))
		calls = append(calls, c)
	}
	return calls
}

func (s *StandIn) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Main returns at once, unless this process was run as the stand-in.
func Main() {
	if filepath.Base(os.Args[0]) != name {
		return
	}
	if err := act(os.Getenv("PATH"), os.Args[1:]); err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func act(dir string, args []string) error {
	var p Plan
	data, err := os.ReadFile(filepath.Join(dir, "plan"))
	if err = errors.Join(err, json.Unmarshal(data, &p), record(dir, args)); err != nil {
		return err
	}
	if p.History != "" {
		if err := p.write(args); err != nil {
			return err
		}
	}
	if p.KillCaller {
		caller, err := os.FindProcess(os.Getppid())
		if err != nil {
			return err
		}
		return caller.Kill()
	}
	if p.Hang {
		time.Sleep(time.Minute)
	}
	if p.Stderr != "" {
		return errors.New(p.Stderr)
	}
	return nil
}

func record(dir string, args []string) error {
	stdin, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(filepath.Join(dir, "calls"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(f).Encode(Call{args, string(stdin)}), f.Close())
}

func (p Plan) write(args []string) error {
	route, target := args[1], args[2]
	m := confirm.Message{To: target, Service: route, Text: args[3], Files: args[4:]}
	if route == "group" {
		m.To, m.Service, m.Group = "", "", target
	}
	messages, err := messagestest.New(p.History)
	if err != nil {
		return err
	}
	if p.Now.IsZero() {
		p.Now = time.Now()
	}
	ctx := context.Background()
	messages.Next(messagestest.Script{Steps: p.Steps, FileSteps: p.ForFiles})
	return errors.Join(messages.Sleep(ctx, p.Now.Sub(messages.Now())), messages.Send(ctx, m), messages.Close())
}
