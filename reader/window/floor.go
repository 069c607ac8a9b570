package window

import (
	"os"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/displaytext"
)

const maxIDBytes = 255

// A Floor is the apps that are never read or captured, whatever the person
// approves. The zero Floor refuses the host's own process and a built-in list
// for macOS. Its fields add to that; nothing removes from it.
//
// A [Reader] tries these in order before it reads any element, and again after
// the read:
//
//  1. [ErrRefusedOwnApp]: the host's process, and the ids in Own.
//  2. [ErrRefusedApp]: the built-in list, the ids in Refused, and [App.Refused].
//  3. [ErrRefusedNotAnApp]: an extension, a view service or a bare executable.
//  4. [ErrRefusedUnnamedApp]: an app with no name, since exclusions go by name.
//  5. [ErrRefusedExcludedApp]: an app for which Excluded is true.
//  6. [ErrRefusedSecureInput]: the frontmost app while secure input is on.
type Floor struct {
	// Own holds the ids of all the host's builds, and Refused those of further
	// apps. Case and padding are ignored. A final * makes an id a prefix.
	Own, Refused []string

	// Excluded reports whether the person has excluded an app from capture.
	// It is asked about the name both as it is and without invisible marks.
	Excluded func(name string) bool
}

// Check tells all that an id alone can, so that a host need not ask the person
// about an app that would be refused. It returns the id trimmed and lowercased,
// or one of [ErrInvalidID], [ErrRefusedOwnApp] and [ErrRefusedApp].
func (f Floor) Check(appID string) (clean string, err error) {
	id, err := parseID(appID)
	if err == nil {
		err = f.refuseID(id)
	}
	if err != nil {
		return "", err
	}
	return id, nil
}

func normalID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

func parseID(raw string) (string, error) {
	id := normalID(raw)
	if !isWord(id, maxIDBytes, ".-") || !strings.Contains(id, ".") || slices.Contains(strings.Split(id, "."), "") {
		return "", fail(ErrInvalidID)
	}
	return id, nil
}

func (f Floor) refuseID(id string) error {
	switch {
	case listed(f.Own, id):
		return fail(ErrRefusedOwnApp)
	case refusedIDs[id], listed(f.Refused, id):
		return fail(ErrRefusedApp)
	}
	return nil
}

func listed(patterns []string, id string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		stem, isPrefix := strings.CutSuffix(normalID(pattern), "*")
		return id == stem || isPrefix && strings.HasPrefix(id, stem)
	})
}

// refuseProcess applies the part of the floor that goes by who a process is.
func (f Floor) refuseProcess(app App) error {
	if app.PID == os.Getpid() {
		return fail(ErrRefusedOwnApp)
	}
	err := f.refuseID(normalID(app.ID))
	if err == nil && app.Refused {
		return fail(ErrRefusedApp)
	}
	return err
}

// refuse returns the first reason why app may not be read, if there is one.
func (f Floor) refuse(app App) error {
	switch err := f.refuseProcess(app); {
	case err != nil:
		return err
	case !app.Application:
		return fail(ErrRefusedNotAnApp)
	case displaytext.Clean(app.Name) == "":
		return fail(ErrRefusedUnnamedApp)
	case f.excludes(app):
		return fail(ErrRefusedExcludedApp)
	case app.Frontmost && app.SecureInput:
		return fail(ErrRefusedSecureInput)
	}
	return nil
}

func (f Floor) excludes(app App) bool {
	return f.Excluded != nil && (f.Excluded(app.Name) || f.Excluded(displaytext.Clean(app.Name)))
}
