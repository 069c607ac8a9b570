package macos

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"time"

	"github.com/sendproof/sendproof/reader/window"
)

// An axError is the result of an accessibility call.
type axError int32

const (
	axSuccess        axError = 0
	axInvalidElement axError = -25202
	axCannotComplete axError = -25204
	axUnsupported    axError = -25205
	axAPIDisabled    axError = -25211
	axNoValue        axError = -25212
)

// A call cannot be cancelled, so it waits no longer than this, or its deadline.
const longestCall = time.Second

var (
	errNotTrusted = fmt.Errorf("macos: %w: in System Settings, under Privacy & Security, Accessibility, "+
		"turn on the app that started this program, such as the MCP host or the terminal, and then restart it", fs.ErrPermission)

	// errAbsent is for an attribute that the element does not have, as opposed
	// to one that it failed to give.
	errAbsent = fmt.Errorf("macos: no such attribute: %w", errors.ErrUnsupported)
)

// An element is an app, a window or a part of one.
type element struct {
	sys *system
	ref ref
	pid int32 // of its app

	drawnBy int32 // that process, or a helper that draws the app's own content
}

// own takes over one reference to an element. A window.Node has no Close, so
// the garbage collector releases it.
func (s *system) own(r ref, pid, drawnBy int32) *element {
	e := &element{s, r, pid, drawnBy}
	runtime.AddCleanup(e, s.drop, r)
	return e
}

// relative returns the element for a value that e gave. It returns nil for
// another app's, for a remote view, and if the system does not tell who draws it.
func (e *element) relative(value ref) *element {
	var pid int32
	if !e.sys.is(value, e.sys.elementType) || e.sys.actualPIDOf(value, &pid) != axSuccess {
		return nil
	}
	if pid != e.pid && pid != e.drawnBy && !drawsFor(e.sys.executable(pid), e.sys.executable(e.pid)) {
		return nil
	}
	return e.sys.own(e.sys.retain(value), e.pid, pid)
}

// ask makes one call to the element's app.
func (e *element) ask(ctx context.Context, call func(element ref) axError) error {
	defer runtime.KeepAlive(e)
	if err := ctx.Err(); err != nil {
		return err
	}
	timeout := longestCall
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline))
	}
	if timeout <= 0 { // which would mean the system's 6 s
		return context.DeadlineExceeded
	}
	// The timeout belongs to this one object, and not to its children.
	result := e.sys.setTimeout(e.ref, float32(timeout.Seconds()))
	if result == axSuccess {
		result = call(e.ref)
	}
	return e.explain(result)
}

// explain gives a result the meaning that it has for a window.Reader.
func (e *element) explain(result axError) error {
	switch result {
	case axSuccess:
		return nil
	case axInvalidElement:
		return window.ErrGone
	case axAPIDisabled:
		return errNotTrusted
	case axUnsupported, axNoValue:
		return errAbsent
	case axCannotComplete: // any failure to reach the app
		if e.sys.executable(e.pid) == "" {
			return window.ErrGone
		}
		return context.DeadlineExceeded
	}
	return fmt.Errorf("macos: accessibility error %d: %w", result, errors.ErrUnsupported)
}

// with makes a call that copies a value, and lends that value to use.
func (e *element) with(ctx context.Context, copyOut func(element ref, out *ref) axError, use func(ref)) error {
	var value ref
	err := e.ask(ctx, func(element ref) axError { return copyOut(element, &value) })
	if err == nil {
		defer e.sys.drop(value)
		use(value)
	}
	return err
}

func (e *element) attribute(ctx context.Context, name string, use func(ref)) error {
	return e.with(ctx, func(element ref, out *ref) axError { return e.sys.copyValue(element, e.sys.name(name), out) }, use)
}

func (e *element) text(ctx context.Context, name string) (text string, err error) {
	err = e.attribute(ctx, name, func(value ref) { text = e.sys.text(value) })
	return text, err
}

// attributes asks for several at once. One that is missing has a value of
// another type in its place.
func (e *element) attributes(ctx context.Context, names []string, use func(values map[string]ref)) error {
	refs := make([]ref, len(names))
	for i, name := range names {
		refs[i] = e.sys.name(name)
	}
	array := e.sys.newArray(0, &refs[0], len(refs), e.sys.arrayCallbacks)
	defer e.sys.drop(array)
	return e.with(ctx, func(element ref, out *ref) axError { return e.sys.copyValues(element, array, 0, out) }, func(result ref) {
		values := map[string]ref{}
		for i, value := range e.sys.items(result, len(names)) {
			values[names[i]] = value
		}
		use(values)
	})
}

// relatives returns up to n of the elements in an attribute, starting at index
// from, and how many it holds. One that is withheld is nil.
func (e *element) relatives(ctx context.Context, name string, from, n int) (found []*element, total int, err error) {
	err = e.ask(ctx, func(element ref) axError { return e.sys.countItems(element, e.sys.name(name), &total) })
	if n = min(n, total-from); err != nil || n <= 0 { // an index outside the array is an error
		return nil, total, err
	}
	err = e.with(ctx, func(element ref, out *ref) axError { return e.sys.copyItems(element, e.sys.name(name), from, n, out) }, func(array ref) {
		for _, item := range e.sys.items(array, n) {
			found = append(found, e.relative(item))
		}
	})
	return found, total, err
}

// optional drops the error for something that an element can do without.
func optional(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
