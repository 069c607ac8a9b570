// Demo sends through a stand-in Messages, checks each send with the real
// reader, and prints what became of it. It runs on any system and texts nobody.
//
// With -json it prints what an agent would get, one object a line.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/sendproof/sendproof/examples/internal/cli"
)

func main() {
	asJSON := flag.Bool("json", false, "print what an agent would get, one object a line")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(int(cli.Usage))
	}
	if err := run(context.Background(), os.Stdout, *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(int(cli.Failed))
	}
}

func run(ctx context.Context, w io.Writer, asJSON bool) error {
	if !asJSON {
		fmt.Fprintln(w, "This runs on a stand-in for Messages, with a clock of its own. Nobody is texted.")
	}
	for _, sc := range slices.Concat(nameScenes, checkScenes, outboxScenes) {
		out := &output{w: w, asJSON: asJSON, scene: sc.title}
		out.title()
		if err := sc.play(ctx, out); err != nil {
			return fmt.Errorf("%s: %w", sc.title, err)
		}
	}
	return nil
}
