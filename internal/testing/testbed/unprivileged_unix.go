//go:build unix

package testbed

import (
	"os"
	"syscall"
	"testing"
)

// Unprivileged makes file modes bind until the test ends, also for root, and
// returns a temporary folder. The test must not be parallel.
func Unprivileged(t *testing.T) string {
	if os.Geteuid() == 0 {
		const nobody = 65534
		if err := syscall.Seteuid(nobody); err != nil {
			t.Skipf("cannot stop being root: %v", err)
		}
		t.Cleanup(func() {
			if err := syscall.Seteuid(0); err != nil {
				t.Fatal(err)
			}
		})
		if dir, err := os.MkdirTemp("", ""); err != nil || os.Remove(dir) != nil { //nolint:usetesting // t.TempDir would fail the test
			t.Skipf("only root can use the temporary folder: %v", err)
		}
	}
	return t.TempDir()
}
