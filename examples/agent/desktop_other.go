//go:build !darwin

package main

import (
	"context"
	"errors"
	"os"
	"runtime"
	"time"

	"github.com/sendproof/sendproof/reader/window/atspi"
)

// connectDesktop returns nil if there are no windows to read.
func (s *server) connectDesktop(ctx context.Context, o options) (*desktop, error) {
	if o.macWindows {
		return nil, errors.New("-mac-windows needs a Mac: leave it out, since on Linux windows are read without it")
	}
	bus := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	if runtime.GOOS != "linux" || bus == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	source, err := atspi.Connect(ctx, bus)
	if err != nil {
		s.log.Warn("windows cannot be read", "error", err)
		return nil, nil
	}
	s.onClose(source.Close)
	return &desktop{
		source: source, floor: atspi.Floor(),
		ids: "Here an app's id is linux. and the name of its executable in lower case, with - for anything but a letter or digit.",
	}, nil
}
