package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// stateDir returns the folder for the server's files, and makes sure it exists. A host
// may start a server for each conversation, and they must share the folder: only one
// outbox can stop a message from going out twice.
func (s *server) stateDir(o options) (dir string, err error) {
	switch {
	case o.demo && o.state == "", o.db != "": // another history must not judge the real sends
		dir, err = os.MkdirTemp("", "sendproof-state-")
		s.onClose(func() error { return os.RemoveAll(dir) })
	case o.demo:
		dir, err = filepath.Abs(filepath.Join(string(o.state), "demo")) // so that a pretended send never counts as a real one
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
