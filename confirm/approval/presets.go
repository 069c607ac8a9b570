package approval

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/sendproof/sendproof/confirm"
)

// Capabilities, like the presets' operations, are stored in grants.
const (
	capSend       = "desktop.messaging.send"
	capAct        = "desktop.automation.act"
	capRead       = "desktop.messaging.read"
	capMail       = "desktop.mail.read"
	capObserve    = "desktop.automation.observe"
	capScreenshot = "desktop.context.screenshot_image"

	opReadConversation = "read_conversation"
)

// SendMessage describes sending m. Its resource is the recipient or group as
// typed.
//
// It looks at m's files, and shows each with its size and its whole path, with
// links resolved. No grant covers a message with files.
//
// Set repeat if the same message went out recently, or may have. The card then
// says so, and no grant covers the call. With an outbox, use [RepeatMessage].
func SendMessage(m confirm.Message, repeat bool) Action {
	a := Action{
		Capability: capSend, Operation: "send_message",
		Title: "Send a message", Question: "Send this message?",
		Covers: "sending messages without files to this recipient",
		Preview: filled(
			Field{Label: "To", Value: m.To},
			Field{Label: "Group", Value: m.Group},
			Field{Label: "Service", Value: m.Service}),
	}
	// With both, a grant for the one could let a message through to the other.
	if m.To == "" || m.Group == "" {
		a.Resource = cmp.Or(m.To, m.Group)
	}
	if len(m.Files) > 0 {
		a.Files, a.Covers = slices.Clone(m.Files), ""
	}
	if a.CheckSize() == nil { // or else there will be no card
		// They come before the text, which could push them out of sight.
		for _, path := range m.Files {
			a.Preview = append(a.Preview, fileField(path))
		}
	}
	a.Preview = append(a.Preview, filled(Field{Label: "Text", Value: m.Text, Multiline: true, Commit: true})...)
	if repeat {
		a.Title = "Send a repeat of a recent message"
		a.Question = "This is a repeat: the same message may have arrived already. Send it again?"
		a.Covers = ""
	}
	return a
}

// RepeatMessage describes sending m although the outbox takes it for a repeat.
// Take earlierID and earlier from the Earlier entry of the outbox's
// RepeatError. The card tells that status, and Run finds both in
// [Call.Approved], as Repeats and Shown.
//
// If that status changes while the person decides, nothing is sent. Run gets a
// RepeatError with the new status, unless a second Describe has made the call [ErrNotPending].
func RepeatMessage(m confirm.Message, earlierID string, earlier confirm.Status) Action {
	a := SendMessage(m, true)
	a.Repeats, a.Shown = earlierID, earlier
	if earlier == confirm.NotDelivered {
		a.Question = "This is a repeat of a message that failed. Send it again?"
	}
	// It comes first, where a long text cannot push it out of sight.
	a.Preview = append(filled(Field{Label: "The earlier message", Value: statusInWords[earlier]}), a.Preview...)
	return a
}

var statusInWords = map[confirm.Status]string{
	confirm.Delivered:    "was delivered",
	confirm.Sent:         "was sent, and is not marked delivered",
	confirm.NotDelivered: "was not delivered, or only in part",
	confirm.Unconfirmed:  "may or may not have gone out: look in Messages before you answer",
	confirm.NotSent:      "was not sent",
	confirm.Cancelled:    "was not sent",
}

// RunScript describes running a script. Its resource is the script, byte for byte.
func RunScript(script string) Action {
	return Action{
		Capability: capAct, Operation: "run_script", Resource: script,
		Title: "Run a script", Question: "Run this script on your computer?",
		Covers:  "running this exact script",
		Preview: []Field{{Label: "Script", Value: script, Multiline: true, Commit: true}},
	}
}

// ReadConversation describes reading one conversation. Its resource is the id,
// or else the handle. Both are shown, so give both only if they belong together.
func ReadConversation(id, handle string) Action {
	return Action{
		Capability: capRead, Operation: opReadConversation, Resource: cmp.Or(id, handle),
		Title: "Read a conversation", Question: "Let the agent read your messages?",
		Covers:  "reading this conversation",
		Preview: filled(Field{Label: "Conversation", Value: id}, Field{Label: "With", Value: handle}),
	}
}

// ListConversations describes listing the conversations in Messages.
func ListConversations() Action {
	return Action{
		Capability: capRead, Operation: "list_conversations", Resource: "messages:chats",
		Title: "List your conversations", Question: "Let the agent see the list of your conversations?",
		Covers: "listing your conversations",
	}
}

// ListMail describes listing the mail in the inbox.
func ListMail() Action {
	return Action{
		Capability: capMail, Operation: "list_mail", Resource: "mail:inbox",
		Title: "List your mail", Question: "Let the agent see the list of mail in your inbox?",
		Covers: "listing the mail in your inbox",
	}
}

// A Floor refuses the apps that are never read, whatever the person answers, and
// returns the clean id of any other. A window.Floor is one.
type Floor interface {
	Check(appID string) (clean string, err error)
}

// ReadWindow describes reading a window of an app, or returns the Floor's error.
// Its resource is the clean id. The card shows the app (see [Options]), and then
// the title and windowID unless they are zero.
func ReadWindow(f Floor, appID, title string, windowID int) (Action, error) {
	if f == nil {
		return Action{}, errors.New("ReadWindow has no Floor: pass one, such as window.Floor{}")
	}
	clean, err := f.Check(appID)
	if err != nil {
		return Action{}, err
	}
	a := Action{
		Capability: capObserve, Operation: "read_window", Resource: clean,
		Title: "Read a window", Question: "Let the agent read the text in a window of this app?",
		Covers:  "reading any window of this app",
		Preview: filled(Field{Label: "Window", Value: title}),
	}
	if windowID != 0 {
		a.Preview = append(a.Preview, Field{Label: "Window id", Value: strconv.Itoa(windowID)})
	}
	return a, nil
}

// CaptureScreen describes taking a screenshot. It asks every time.
func CaptureScreen() Action {
	return Action{
		Capability: capScreenshot, Operation: "capture_screen", Resource: "screen",
		Title: "Take a screenshot", Question: "Let the agent see what is on your screen now?",
	}
}

func filled(fields ...Field) []Field {
	return slices.DeleteFunc(fields, func(f Field) bool { return f.Value == "" })
}
