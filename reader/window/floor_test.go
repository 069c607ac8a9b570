package window_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

func TestCheck(t *testing.T) {
	floor := window.Floor{
		Own:     []string{"com.example.host*"},
		Refused: []string{" Com.Example.Vault ", "org.bank.*", "com.example.host"},
	}
	longest := "a." + strings.Repeat("b", 253)
	for _, tc := range []struct {
		name, id, want string
		err            error
	}{
		{"padding and case", " \tCom.Example.My-App2\n", "com.example.my-app2", nil},
		{"255 bytes", " " + longest, longest, nil},
		{"256 bytes", longest + "b", "", window.ErrInvalidID},
		{"2,550 bytes", strings.Repeat(longest, 10), "", window.ErrInvalidID},
		{"nothing", "", "", window.ErrInvalidID},
		{"one part", "notes", "", window.ErrInvalidID},
		{"an empty part", "com..notes", "", window.ErrInvalidID},
		{"a final dot", "com.apple.terminal.", "", window.ErrInvalidID},
		{"an underscore", "com.my_app", "", window.ErrInvalidID},
		{"a hidden mark", "com.apple.ter\u200Bminal", "", window.ErrInvalidID},
		{"a listed id in disguise", " COM.Apple.Terminal ", "", window.ErrRefusedApp},
		{"a listed id is no prefix", "com.apple.terminals", "com.apple.terminals", nil},
		{"System Settings is not refused whole", "com.apple.systempreferences", "com.apple.systempreferences", nil},
		{"the host comes before the list", "com.example.host", "", window.ErrRefusedOwnApp},
		{"another build of the host", "com.example.host.beta", "", window.ErrRefusedOwnApp},
		{"the host's entry", "com.example.vault", "", window.ErrRefusedApp},
		{"the host's entry is no prefix", "com.example.vaults", "com.example.vaults", nil},
		{"the host's prefix", "org.bank.app", "", window.ErrRefusedApp},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got, err := floor.Check(tc.id); got != tc.want || !errors.Is(err, tc.err) {
				t.Errorf("Check(%q) = %q, %v; want %q, %v", tc.id, got, err, tc.want, tc.err)
			}
		})
	}
}

// Each app has every fault from its own on, so the cases also fix the order.
func TestRefusalsInOrder(t *testing.T) {
	faults := []struct {
		name string
		add  func(*window.App)
		want window.Code
	}{
		{"the host's process", func(a *window.App) { a.PID = os.Getpid() }, window.ErrRefusedOwnApp},
		{"a build of the host", func(a *window.App) { a.ID = "com.example.host" }, window.ErrRefusedOwnApp},
		{"a listed id", func(a *window.App) { a.ID = " com.apple.Terminal" }, window.ErrRefusedApp},
		{"not an application", func(a *window.App) { a.Application = false }, window.ErrRefusedNotAnApp},
		{"no name", func(a *window.App) { a.Name = " \u200E" }, window.ErrRefusedUnnamedApp},
		{"excluded by its exact name", func(a *window.App) { a.Name = "My  Bank" }, window.ErrRefusedExcludedApp},
		{"excluded by its visible name", func(a *window.App) { a.Name = "\u200EDiary" }, window.ErrRefusedExcludedApp},
		{"secure input", func(a *window.App) { a.Frontmost, a.SecureInput = true, true }, window.ErrRefusedSecureInput},
	}
	floor := window.Floor{
		Own:      []string{"com.example.host"},
		Excluded: func(name string) bool { return name == "Diary" || name == "My  Bank" || name == "" },
	}
	for i, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			app := notes
			for j := len(faults) - 1; j >= i; j-- {
				faults[j].add(&app)
			}
			var calls []string
			r := window.Reader{Source: withSwitch(&desktop{apps: []window.App{app}, hook: record(&calls)}), Floor: floor}
			same(t, "outcome", outcome(r.Read(t.Context(), window.Request{AppID: app.ID})), "error "+string(fault.want))
			same(t, "calls", calls, []string{"Apps"})
		})
	}
}

func TestSecureInputRefusesOnlyTheFrontmostApp(t *testing.T) {
	for _, front := range []bool{false, true} {
		d := showing(win("Draft"))
		d.apps[0].Frontmost, d.apps[0].SecureInput = front, !front
		same(t, "outcome", outcome(readNotes(t.Context(), d)), "none")
	}
}
