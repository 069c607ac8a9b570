// Package osascripttest puts a stand-in for osascript on a test's PATH. The
// stand-in is the test binary under another name:
//
//	func TestMain(m *testing.M) { osascripttest.Main(); m.Run() }
//
// It does not run AppleScript. It reads its arguments and the private file as
// the project's scripts do, records them, and writes the rows that Messages would.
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
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader/messagestest"
)

const name = "osascript"

// A Plan is what the stand-in does when it is run to send, in the order of the
// fields. The zero Plan says OK and does nothing.
type Plan struct {
	// Asked is what it does in place of all that, when it is asked for its accounts.
	Asked Ending

	// Dialog is the same for a script that shows a dialog. See [Press].
	Dialog Ending

	Unloaded bool // Messages has no chat loaded
	NoSMS    bool // nor an SMS account

	History         string    // the folder of a messagestest history to write to
	Now             time.Time // the date of the rows; default: the computer's
	Steps, ForFiles []messagestest.Step

	KillCaller bool
	Ending
}

// An Ending is how a run of the stand-in ends.
type Ending struct {
	Hang   bool // until it is killed
	Stdout string
	Stderr string // if not empty, printed before it exits with status 1
}

// Raise returns the Stderr of a script that fails with these words and number.
func Raise(words string, number int) string {
	return fmt.Sprintf("412:447: execution error: %s (%d)\n", words, number)
}

// Press returns the Ending of a dialog in which the person presses a button.
func Press(button string) Ending {
	return Ending{Stdout: "button returned:" + button + ", gave up:false\n"}
}

// A Call is one run of the stand-in.
type Call struct {
	Args     []string
	Stdin    string
	Overlaps bool // an earlier run had not ended, or was killed

	// These are of the private file that a script is given.
	Fields []string // for a send
	Shown  string   // for a dialog
	Mode   fs.FileMode
}

// A StandIn is an installed stand-in.
type StandIn struct {
	t   testing.TB
	dir string
}

// Install makes the stand-in the only program on PATH until the test ends. The
// test also gets a home and a temporary folder of its own, since a send sweeps both.
func Install(t testing.TB) *StandIn {
	s := &StandIn{t, t.TempDir()}
	binary, err := os.Executable()
	s.must(err)
	if err := os.Symlink(binary, filepath.Join(s.dir, name)); err != nil {
		t.Skip("the stand-in osascript needs symbolic links:", err)
	}
	t.Setenv("PATH", s.dir)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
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

// Sends returns the runs so far of the script that sends.
func (s *StandIn) Sends() []Call {
	return slices.DeleteFunc(s.Calls(), func(c Call) bool { return !c.sends() })
}

func (c Call) sends() bool { return len(c.Args) > 1 && !c.shows() }
func (c Call) shows() bool { return strings.Contains(c.Stdin, "display dialog") }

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
	running := filepath.Join(dir, "running")
	overlaps := os.Mkdir(running, 0o700) != nil
	defer os.Remove(running)
	call, callErr := readCall(args)
	call.Overlaps = overlaps
	if err = errors.Join(err, json.Unmarshal(data, &p), callErr, record(dir, call)); err != nil {
		return err
	}
	if call.shows() {
		return p.Dialog.end()
	} else if !call.sends() {
		return p.Asked.end()
	}
	if err := p.send(args[1], call.Fields); err != nil {
		return err
	}
	if p.KillCaller {
		caller, err := os.FindProcess(os.Getppid())
		if err != nil {
			return err
		}
		return caller.Kill()
	}
	return p.end()
}

func (e Ending) end() error {
	if e.Hang {
		time.Sleep(time.Minute)
	}
	fmt.Print(e.Stdout)
	if e.Stderr != "" {
		return errors.New(e.Stderr)
	}
	return nil
}

func readCall(args []string) (Call, error) {
	stdin, err := io.ReadAll(os.Stdin)
	c := Call{Args: args, Stdin: string(stdin)}
	if err != nil || len(args) < 2 {
		return c, err
	}
	file := args[1]
	if c.sends() {
		file = args[2]
	}
	info, statErr := os.Stat(file)
	content, err := os.ReadFile(file)
	if err != nil || statErr != nil {
		return c, errors.New(Raise("before any send", -43))
	}
	if c.Mode = info.Mode(); c.shows() {
		c.Shown = string(content)
		return c, nil
	}
	for rest := string(content); rest != ""; {
		n, err := strconv.Atoi(rest[:8])
		if err != nil {
			return c, err
		}
		c.Fields, rest = append(c.Fields, rest[8:8+n]), rest[8+n:]
	}
	return c, nil
}

func record(dir string, c Call) error {
	f, err := os.OpenFile(filepath.Join(dir, "calls"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(f).Encode(c), f.Close())
}

// send goes where the script would. A direct chat sends on the service in its GUID.
func (p Plan) send(account string, fields []string) error {
	address, text := fields[0], fields[1]
	n, err := strconv.Atoi(fields[2])
	if err != nil {
		return err
	}
	chats, m := fields[3:3+n], confirm.Message{Text: text, Files: fields[3+n:]}
	switch loaded := n > 0 && !p.Unloaded; {
	case loaded && strings.Contains(chats[0], ";+;"):
		m.Group = chats[0]
	case loaded:
		m.Service, m.To, _ = strings.Cut(chats[0], ";-;")
	case account == "none", account == "SMS" && p.NoSMS:
		return errors.New(Raise("before any send", -1728))
	case strings.HasPrefix(address, "urn:biz:"):
		return errors.New(Raise("while sending", -1728))
	default:
		m.Service, m.To = account, address
	}
	if p.History == "" {
		return nil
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
