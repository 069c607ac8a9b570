//go:build !unix

package reader_test

import "testing"

func unprivileged(t *testing.T) string {
	t.Skip("file modes deny nothing on this system")
	return ""
}
