// Package installed decides what becomes of a test that needs more than Go.
package installed

import (
	"os"
	"testing"
)

// Missing ends a test that lacks something which .ci/install-desktop installs.
// It skips the test, or fails it if $SENDPROOF_INSTALLED is set, as it is in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	end := t.Skipf
	if os.Getenv("SENDPROOF_INSTALLED") != "" {
		end = t.Fatalf
	}
	end("this test needs %s: on Debian, run .ci/install-desktop", what)
}
