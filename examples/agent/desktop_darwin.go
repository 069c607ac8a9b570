package main

import (
	"context"

	"github.com/sendproof/sendproof/reader/window/macos"
)

// connectDesktop returns nil unless the operator has asked for windows, since
// the source for macOS has never run on a Mac.
func (s *server) connectDesktop(_ context.Context, o options) (*desktop, error) {
	if !o.macWindows {
		return nil, nil
	}
	source, err := macos.Open()
	if err != nil {
		return nil, err
	}
	return &desktop{source: source, ids: "Here an app's id is its bundle identifier."}, nil
}
