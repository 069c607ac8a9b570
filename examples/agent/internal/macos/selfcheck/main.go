//go:build darwin || linux

// Selfcheck tries the window source for macOS on this Mac. It reads a window of
// the app whose id is its argument, or else of the Finder, and prints none of
// that window's text.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/sendproof/sendproof/examples/agent/internal/macos"
)

func main() {
	appID := "com.apple.finder"
	if len(os.Args) > 1 {
		appID = os.Args[1]
	}
	if err := run(appID); err != nil {
		fmt.Fprintln(os.Stderr, "FAILED", err)
		os.Exit(1)
	}
}

func run(appID string) error {
	source, err := macos.Open()
	if err != nil {
		return err
	}
	fmt.Println("ok symbols: all that are required were found")
	return macos.SelfCheck(context.Background(), source, appID, os.Stdout)
}
