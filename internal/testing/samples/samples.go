// Package samples gives tests the sample files that come from other projects
// and so are not in this repository.
package samples

import (
	"os"
	"path/filepath"
	"testing"
)

// Read returns a sample, named by its slash-separated path in the folder
// $SENDPROOF_SAMPLES. It skips the test when that variable is not set.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	dir := os.Getenv("SENDPROOF_SAMPLES")
	if dir == "" {
		t.Skip("set SENDPROOF_SAMPLES to the folder of samples to run this test")
	}
	data, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(name)))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// History copies a sample history, such as "sequoia.db", to chat.db in a new
// temporary folder and returns the copy's path.
func History(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "chat.db")
	if err := os.WriteFile(path, Read(t, "messages/"+name), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
