package atspi

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/sendproof/sendproof/reader/window"
)

// The interfaces of AT-SPI that are used.
const (
	accessible   = "org.a11y.atspi.Accessible"
	action       = "org.a11y.atspi.Action"
	application  = "org.a11y.atspi.Application"
	component    = "org.a11y.atspi.Component"
	editableText = "org.a11y.atspi.EditableText"
	number       = "org.a11y.atspi.Value"
	text         = "org.a11y.atspi.Text"
)

const (
	getProperty   = "org.freedesktop.DBus.Properties.Get"
	getProperties = "org.freedesktop.DBus.Properties.GetAll"
)

// A reference names an element: an object of one connection to the bus.
type reference struct {
	Name string
	Path dbus.ObjectPath
}

// dial is dbus.Connect with a context that bounds the handshake alone.
func dial(ctx context.Context, address string, options ...dbus.ConnOption) (*dbus.Conn, error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, end)
	conn, err := dbus.Connect(address, append(options, dbus.WithContext(life))...)
	if !stop() {
		return nil, ctx.Err()
	}
	return conn, err
}

// A reply is to a call that has been sent. Sending several before waiting for
// any keeps the app, the bus and this process busy at once.
type reply struct{ call *dbus.Call }

// send never starts a program, and the call ends with its context.
func send(ctx context.Context, bus *dbus.Conn, to reference, method string, args ...any) reply {
	return reply{bus.Object(to.Name, to.Path).GoWithContext(ctx, method, dbus.FlagNoAutoStart, nil, args...)}
}

// store waits for the reply. It is called at most once.
func (r reply) store(into any) error {
	call := <-r.call.Done
	if call.Err != nil {
		return translate(call.Err)
	}
	if call.Store(into) != nil {
		return fmt.Errorf("atspi: the reply to %s has the wrong type: %w", call.Method, errors.ErrUnsupported)
	}
	return nil
}

// storeIfAny is store for something that an element can do without, whether the
// app lacks it or fails to give it.
func (r reply) storeIfAny(into any) error {
	if err := r.store(into); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// translate gives an error the meaning that it has for a window.Reader. It
// drops the message of a D-Bus error, which is the app's to write.
func translate(err error) error {
	busErr, ok := errors.AsType[dbus.Error](err)
	if !ok {
		return err
	}
	switch strings.TrimPrefix(busErr.Name, "org.freedesktop.DBus.Error.") {
	case "UnknownObject", "NameHasNoOwner", "ServiceUnknown", "NoReply": // the last, if the app exits during a call
		return window.ErrGone
	case "UnknownMethod", "UnknownInterface", "UnknownProperty", "NotSupported":
		return errors.ErrUnsupported
	case "AccessDenied":
		return fs.ErrPermission
	}
	return fmt.Errorf("atspi: D-Bus error %s: %w", busErr.Name, errors.ErrUnsupported)
}
