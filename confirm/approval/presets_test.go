package approval_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

var errRefusedApp = errors.New("refused_app")

type floor struct{}

func (floor) Check(id string) (string, error) {
	if id == "com.apple.Terminal" {
		return "", errRefusedApp
	}
	return strings.TrimSpace(id), nil
}

func readWindow(id, title string, windowID int) approval.Action {
	a, _ := approval.ReadWindow(floor{}, id, title, windowID)
	return a
}

func TestPresets(t *testing.T) {
	type fields = []approval.Field
	const group = "iMessage;+;chat123"
	menu := newFolder(t).write("menu.pdf", "soup")
	for _, tc := range []struct {
		name      string
		action    approval.Action
		scope     string
		grantable bool
		preview   fields
	}{
		{"a send, as typed", approval.SendMessage(confirm.Message{To: "(415) 555-0101", Text: words}, false),
			"messaging.send send_message (415) 555-0101", true,
			fields{{Label: "To", Value: "(415) 555-0101"}, {Label: "Text", Value: words, Multiline: true, Commit: true}}},
		{"files to a group", approval.SendMessage(confirm.Message{Group: group, Service: "SMS", Text: words, Files: []string{menu}}, false),
			"messaging.send send_message " + group, false,
			fields{{Label: "Group", Value: group}, {Label: "Service", Value: "SMS"},
				{Label: "File", Value: menu + " (4 bytes)", Commit: true}, {Label: "Text", Value: words, Multiline: true, Commit: true}}},
		{"a send to both a person and a group", approval.SendMessage(confirm.Message{To: alice, Group: group}, false),
			"messaging.send send_message ", false, fields{{Label: "To", Value: alice}, {Label: "Group", Value: group}}},
		{"a repeat", approval.SendMessage(confirm.Message{To: alice}, true),
			"messaging.send send_message " + alice, false, fields{{Label: "To", Value: alice}}},
		{"a script", approval.RunScript(" beep\r\n"), "automation.act run_script  beep\r\n", true,
			fields{{Label: "Script", Value: " beep\r\n", Multiline: true, Commit: true}}},
		{"a conversation by id", approval.ReadConversation("7", alice), "messaging.read read_conversation 7", true,
			fields{{Label: "Conversation", Value: "7"}, {Label: "With", Value: alice}}},
		{"a conversation by handle", approval.ReadConversation("", alice), "messaging.read read_conversation " + alice, true,
			fields{{Label: "With", Value: alice}}},
		{"no conversation in particular", approval.ReadConversation("", ""), "messaging.read read_conversation ", false, fields{}},
		{"the list", approval.ListConversations(), "messaging.read list_conversations messages:chats", true, nil},
		{"mail", approval.ListMail(), "mail.read list_mail mail:inbox", true, nil},
		{"a window, by its clean id", readWindow(" com.example.notes ", "Draft", 7), "automation.observe read_window com.example.notes", true,
			fields{{Label: "Window", Value: "Draft"}, {Label: "Window id", Value: "7"}}},
		{"any window", readWindow("com.example.notes", "", 0), "automation.observe read_window com.example.notes", true, fields{}},
		{"the screen", approval.CaptureScreen(), "context.screenshot_image capture_screen screen", false, nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			a := tc.action
			if got := fmt.Sprint(a.Capability, " ", a.Operation, " ", a.Resource); got != "desktop."+tc.scope {
				t.Errorf("scope = %q, want %q", got, "desktop."+tc.scope)
			}
			if got := a.Resource != "" && a.Covers != ""; got != tc.grantable {
				t.Errorf("can be granted = %v, want %v", got, tc.grantable)
			}
			if a.Title == "" || a.Question == "" {
				t.Errorf("Title = %q, Question = %q", a.Title, a.Question)
			}
			if got := strings.Contains(a.Title, "repeat") && strings.Contains(a.Question, "repeat"); got != (tc.name == "a repeat") {
				t.Errorf("called a repeat = %v", got)
			}
			if diff := cmp.Diff(tc.preview, a.Preview); diff != "" {
				t.Errorf("preview (-want +got):\n%s", diff)
			}
		})
	}
}

func TestReadWindowNeedsTheFloorsConsent(t *testing.T) {
	if _, err := approval.ReadWindow(floor{}, "com.apple.Terminal", "", 0); !errors.Is(err, errRefusedApp) {
		t.Errorf("a refused app: %v", err)
	}
	if _, err := approval.ReadWindow(nil, "com.example.notes", "", 0); err == nil {
		t.Error("no Floor: no error")
	}
}
