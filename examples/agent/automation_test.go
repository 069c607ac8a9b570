package main

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestThePromptOutlivesTheCallThatStartedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers := []error{errors.New("applescript: it was refused"), nil}
		a := &automation{life: t.Context(), services: func(ctx context.Context) ([]string, error) {
			time.Sleep(130 * time.Second)
			err := errors.Join(answers[0], ctx.Err())
			answers = answers[1:]
			return nil, err
		}}
		var got []code
		for range 16 {
			ctx, cancel := context.WithTimeout(t.Context(), describeLimit)
			var c code
			if err := a.check(ctx); err != nil {
				c = refusalFor(err).Code
			}
			cancel()
			if len(got) == 0 || got[len(got)-1] != c {
				got = append(got, c)
			}
		}
		equal(t, "what the calls got", []code{codeAutomationPending, codeAutomationFailed, codeAutomationPending, ""}, got)
		equal(t, "prompts left", 0, len(answers))
	})
}
