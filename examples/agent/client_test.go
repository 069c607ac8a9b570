package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/internal/testing/testbed"
)

var binary string

func TestMain(m *testing.M) {
	osascripttest.Main()
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "agent")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "agent.exe")
	build := exec.Command("go", "build", "-buildvcs=false", fmt.Sprint("-race=", testbed.RaceDetector), "-o", binary, ".")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build the server: %w\n%s", err, out)
	}
	m.Run()
	return nil
}

// The versions of MCP that have elicitation. In the last, the client carries the
// card between two requests; before it, the server asks in the middle of one.
var protocols = []string{"2025-06-18", "2025-11-25", "2026-07-28"}

func eachProtocol(t *testing.T, f func(t *testing.T, protocol string)) {
	t.Parallel()
	for _, p := range protocols {
		t.Run(p, func(t *testing.T) { f(t, p) })
	}
}

// A setup is how a test starts the server and its client.
type setup struct {
	state    string   // for -demo; default: a new folder
	flags    []string // in place of -demo and -state
	env      []string // all of it, so that no test finds the person's own desktop
	protocol string
	client   mcp.ClientOptions
	mute     bool // the client cannot ask
}

// A client is a real MCP client on the built server, with a person who gives
// the answers that the test has lined up.
type client struct {
	t       *testing.T
	state   string
	cmd     *exec.Cmd
	session *mcp.ClientSession
	tools   map[string]*mcp.Tool
	logs    chan string
	log     []string
	ended   bool

	mu      sync.Mutex
	answers []answer
	cards   []shownCard
}

type answer func(context.Context) *mcp.ElicitResult

func says(action string, content object) answer {
	return func(context.Context) *mcp.ElicitResult {
		// The client writes defaults into the content, and tests share answers.
		return &mcp.ElicitResult{Action: action, Content: maps.Clone(content)}
	}
}

func chooses(d approval.Decision) answer { return says("accept", object{"decision": string(d)}) }

var deny, once, forChat = chooses(approval.Deny), chooses(approval.AllowOnce), chooses(approval.AllowChat)

type shownCard struct {
	Text    string
	Choices []string
}

var allChoices = []string{"deny", "allow_once", "allow_chat"}

type object = map[string]any

func start(t *testing.T, s setup) *client {
	t.Helper()
	if s.flags == nil {
		if s.state == "" {
			s.state = t.TempDir()
		}
		s.flags = []string{"-demo", "-state", s.state}
	}
	c := &client{t: t, state: s.state, cmd: exec.Command(binary, s.flags...), logs: make(chan string, 1000), tools: map[string]*mcp.Tool{}}
	c.cmd.Env = append([]string{"GORACE=atexit_sleep_ms=0"}, s.env...)
	stderr, w, err := os.Pipe()
	must(t, err)
	c.cmd.Stderr = w
	go func() {
		defer close(c.logs)
		defer stderr.Close()
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			c.logs <- lines.Text()
		}
	}()
	if !s.mute && s.client.ElicitationHandler == nil {
		s.client.ElicitationHandler = c.ask
	}
	c.session, err = mcp.NewClient(&mcp.Implementation{Name: "test", Version: "0"}, &s.client).Connect(
		context.Background(), &mcp.CommandTransport{Command: c.cmd}, &mcp.ClientSessionOptions{ProtocolVersion: s.protocol})
	must(t, w.Close())
	must(t, err)
	t.Cleanup(c.stop)
	for tool, err := range c.session.Tools(t.Context(), nil) {
		must(t, err)
		c.tools[tool.Name] = tool
	}
	return c
}

// private matches the addresses, texts and window contents that the tests use.
var private = regexp.MustCompile(`(?i)4155550|555-01|example\.com|lunch|chapter|book club|chat100|hunter2|draft|see you|got it|\bmom\b|alex|cover`)

// stop ends the server as a host does, and checks all that it has logged.
func (c *client) stop() {
	if err := c.session.Close(); err != nil && !c.ended {
		c.t.Errorf("the server did not end well: %v", err)
	}
	c.ended = true
	for line := range c.logs {
		c.log = append(c.log, line)
	}
	log := strings.Join(c.log, "\n")
	if leak := private.FindString(log); leak != "" {
		c.t.Errorf("the log holds %q", leak)
	}
	if c.t.Failed() {
		c.t.Log("the server's log:\n" + log)
	}
}

func (c *client) kill() {
	c.ended = true
	must(c.t, c.cmd.Process.Kill())
}

// awaitLog reads the log up to a line that matches.
func (c *client) awaitLog(pattern string) {
	c.t.Helper()
	re := regexp.MustCompile(pattern)
	for line := range c.logs {
		if c.log = append(c.log, line); re.MatchString(line) {
			return
		}
	}
	c.t.Fatalf("the server ended before it logged %q", pattern)
}

func (c *client) ask(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	var form struct {
		Properties struct {
			Decision struct {
				Enum  []string
				OneOf []struct{ Const string }
			}
		}
	}
	if err := convert(req.Params.RequestedSchema, &form); err != nil {
		return nil, err
	}
	choices := form.Properties.Decision.Enum
	for _, titled := range form.Properties.Decision.OneOf {
		choices = append(choices, titled.Const)
	}
	c.mu.Lock()
	c.cards = append(c.cards, shownCard{req.Params.Message, choices})
	next := deny
	if len(c.answers) > 0 {
		next, c.answers = c.answers[0], c.answers[1:]
	}
	c.mu.Unlock()
	return next(ctx), nil
}

func (c *client) lineUp(answers ...answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers, c.cards = answers, nil
}

// A seen is what the model and the person got from one call.
type seen struct {
	ID, Summary string
	Verdict     verdict
	Cards       []shownCard
	Text        string
	JSON        json.RawMessage
	Image       *mcp.ImageContent `json:"-"`
}

// A verdict is the part of a reply that a model acts on.
type verdict struct {
	IsError        bool
	OK             bool
	Status, Error  string
	Reason         string `json:"unconfirmed_reason"`
	SafeToRetry    bool   `json:"safe_to_retry"`
	OutcomeUnknown bool   `json:"outcome_unknown"`
	Earlier        *verdict
}

var delivered = verdict{OK: true, Status: "delivered"}

func refused(code string) verdict { return verdict{IsError: true, Error: code} }

func (v verdict) after(earlier verdict) verdict {
	v.Earlier = &earlier
	return v
}

// call calls a tool, which must show exactly one card for each answer.
func (c *client) call(tool string, args any, answers ...answer) seen {
	c.t.Helper()
	c.lineUp(answers...)
	got := c.do(&mcp.CallToolParams{Name: tool, Arguments: args})
	c.mu.Lock()
	defer c.mu.Unlock()
	if got.Cards = c.cards; len(got.Cards) != len(answers) {
		c.t.Fatalf("want %d cards, got %q and %s", len(answers), got.Cards, got.Text)
	}
	return got
}

func (c *client) do(p *mcp.CallToolParams) (got seen) {
	c.t.Helper()
	res, err := c.session.CallTool(c.t.Context(), p)
	must(c.t, err)
	must(c.t, convert(res.StructuredContent, &got))
	must(c.t, convert(res.StructuredContent, &got.Verdict))
	must(c.t, convert(res.StructuredContent, &got.JSON))
	got.Verdict.IsError, got.Text = res.IsError, res.Content[0].(*mcp.TextContent).Text
	got.Image, _ = res.Content[len(res.Content)-1].(*mcp.ImageContent)
	return got
}

// has checks that a result's text holds each of some words.
func (s seen) has(t *testing.T, all ...string) {
	t.Helper()
	for _, words := range all {
		if !strings.Contains(s.Text, words) {
			t.Errorf("want %s in %s", words, s.Text)
		}
	}
}

// expect is call, for a reply that must have this verdict.
func (c *client) expect(want verdict, tool string, args any, answers ...answer) seen {
	c.t.Helper()
	got := c.call(tool, args, answers...)
	got.is(c.t, want)
	if (tool == sendName || tool == batchName) && want.IsError && !strings.Contains(got.Summary, "Nothing was sent") {
		c.t.Errorf("the summary does not say that nothing was sent: %s", got.Summary)
	}
	return got
}

func (s seen) is(t *testing.T, want verdict) {
	t.Helper()
	if diff := cmp.Diff(want, s.Verdict); diff != "" {
		t.Errorf("%s(-want +got):\n%s", s.Text, diff)
	}
}

// newFile returns the path of a file to send.
func newFile(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte("content"), 0o600))
	return path
}

func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
