package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sendproof/sendproof/confirm/approval"
)

const maxServers = 64

// stateDir returns the folder for the server's files, and makes sure it exists.
func (s *server) stateDir(o options) (dir string, err error) {
	switch {
	case o.demo && o.state == "":
		dir, err = os.MkdirTemp("", "sendproof-demo")
		s.onClose(func() error { return os.RemoveAll(dir) })
	case o.demo:
		dir = filepath.Join(string(o.state), "demo") // so that a pretended send never counts as a real one
	case o.state == "":
		dir, err = os.UserConfigDir()
		dir = filepath.Join(dir, "sendproof-agent")
	default:
		dir = string(o.state)
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("there is no folder for the server's files: %w: name one with -state", err)
	}
	return dir, nil
}

// openLedger opens the first ledger in dir that no other server has. A host may
// start a server for each conversation, and they must share the folder: only
// one outbox can stop a message from going out twice.
func openLedger(ctx context.Context, dir string) (*approval.Broker, error) {
	for n := 1; n <= maxServers; n++ {
		b, err := approval.Open(ctx, filepath.Join(dir, fmt.Sprintf("approval-%d.db", n)), "local user", approval.Options{})
		if !errors.Is(err, approval.ErrStoreBusy) {
			return b, err
		}
	}
	return nil, fmt.Errorf("%d servers use %s already: end some of them", maxServers, dir)
}
