package main

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const progressEvery = 2 * time.Second

// reportProgress tells a client that asked for it that its call is alive, until stop is
// called. Otherwise the client gives up after 60 s, while the person still reads the card.
func reportProgress(ctx context.Context, req *mcp.CallToolRequest, began time.Time) (stop func()) {
	token := req.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for ticks := time.Tick(progressEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				// If the client has gone, that ends ctx.
				_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
					ProgressToken: token, Progress: time.Since(began).Seconds(), Message: "Waiting for the person, or for Messages",
				})
			}
		}
	})
	return func() {
		cancel()
		reporting.Wait()
	}
}
