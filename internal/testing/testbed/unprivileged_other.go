//go:build !unix

package testbed

import "testing"

// Unprivileged skips the test.
func Unprivileged(t *testing.T) string {
	t.Skip("file modes deny nothing on this system")
	return ""
}
