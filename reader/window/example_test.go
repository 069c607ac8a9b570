package window_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/sendproof/sendproof/reader/window"
)

// exampleSource stands in for the host's binding to the system's accessibility
// interface. It has a notes app, and a terminal on screen.
func exampleSource() window.Source {
	d := showing(win("Draft",
		el("AXToolbar", button("Share"), button("Delete")),
		el("AXTextArea").titled("Body").id("body").valued("see example.com/reset?token=abc").writable().focused(),
		el("AXSecureTextField").titled("Password").valued("hunter2"),
	))
	d.apps = append(d.apps, window.App{ID: "com.apple.Terminal", Name: "Terminal", PID: notesPID + 1, OnScreen: true})
	return d
}

func ExampleReader_Read() {
	reader := &window.Reader{Source: exampleSource()}

	snapshot, err := reader.Read(context.Background(), window.Request{AppID: "com.example.notes"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(snapshot)
	// Output:
	// window complete=true stop_reason=none elements=5 visited=5 children_omitted=0 sparse=false order=document bundle_id=com.example.notes window_id=7 app="Notes" window_title="Draft"
	// AXToolbar fp=14d8ce73 ref=p:0
	//   AXButton label="Share" actions=press fp=5712933e ref=n:AXButton:"Share"
	//   AXButton label="Delete" actions=press fp=15577a1e ref=n:AXButton:"Delete"
	// AXTextArea label="Body" value="see example.com/reset" focused redacted actions=set fp=53ca883e ref=a:body
	// AXSecureTextField label="Password" secure fp=0bd393f7 ref=n:AXSecureTextField:"Password"
}

func ExampleSnapshot_Cut() {
	reader := &window.Reader{Source: exampleSource()}
	snapshot, err := reader.Read(context.Background(), window.Request{AppID: "com.example.notes"})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(snapshot.Cut(320, "search_tool_output"))
	fmt.Println(snapshot.Search("password"))
	// Output:
	// [cut: the last 4 of 6 lines are left out; search the full result with search_tool_output]
	// window complete=true stop_reason=none elements=5 visited=5 children_omitted=0 sparse=false order=document bundle_id=com.example.notes window_id=7 app="Notes" window_title="Draft"
	// AXToolbar fp=14d8ce73 ref=p:0
	// [AXSecureTextField label="Password" secure fp=0bd393f7 ref=n:AXSecureTextField:"Password"]
}

func ExampleSnapshot_Find() {
	reader := &window.Reader{Source: exampleSource()}
	newer, err := reader.Read(context.Background(), window.Request{AppID: "com.example.notes"})
	if err != nil {
		log.Fatal(err)
	}

	// The model names an element by the ref and fp of a line that it saw earlier.
	element, err := newer.Find("a:body", "53ca883e")
	fmt.Println(element.Label, err)
	_, err = newer.Find("a:body", "0a1b2c3d")
	fmt.Println(errors.Is(err, window.ErrStaleRef))
	// Output:
	// Body <nil>
	// true
}

func ExampleFloor_Check() {
	floor := window.Floor{Own: []string{"com.example.agent*"}}

	for _, id := range []string{" com.apple.Notes", "com.apple.Terminal", "com.example.agent.beta", "Notes"} {
		clean, err := floor.Check(id)
		if code, refused := errors.AsType[window.Code](err); refused {
			fmt.Println(code)
		} else {
			fmt.Println("ask the person about", clean)
		}
	}
	// Output:
	// ask the person about com.apple.notes
	// refused_app
	// refused_own_app
	// invalid_bundle_id
}

func ExampleReader_Capture() {
	reader := &window.Reader{Source: exampleSource()}

	_, err := reader.Capture(context.Background(), func(_ context.Context, without []window.App) ([]byte, error) {
		if len(without) > 0 {
			fmt.Println("asked to leave out", without[0].Name)
			return nil, errors.ErrUnsupported // this system cannot filter
		}
		return []byte("a picture"), nil
	})
	fmt.Println(err)
	// Output:
	// asked to leave out Terminal
	// window: capture_refused: a window that must not be captured may be on screen: ask the person to hide it
}
