package main

import (
	"bytes"
	"encoding/json"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/examples/internal/cli"
)

// A reply is a tool's structured output. It must say for itself what may be
// logged of it, which is never a text or an address.
type reply interface{ slog.LogValuer }

// A failure is a reply that can be an MCP error. Models retry errors, so it may
// be one only if the call has sent nothing.
type failure interface{ isError() bool }

// A document is a reply that a model reads better as lines than as JSON.
type document interface{ text() string }

func resultOf(r reply) (*mcp.CallToolResult, error) {
	var structured bytes.Buffer
	if err := cli.JSON(&structured, r); err != nil {
		return nil, err
	}
	content := &mcp.TextContent{Text: structured.String()}
	if a, ok := r.(attachment); ok { // without structured output, which a host may show in place of the picture
		return &mcp.CallToolResult{Content: []mcp.Content{content, &mcp.ImageContent{MIMEType: a.Type, Data: a.data}}}, nil
	}
	if d, ok := r.(document); ok {
		content.Text = d.text()
	}
	f, ok := r.(failure)
	return &mcp.CallToolResult{
		Content:           []mcp.Content{content},
		StructuredContent: json.RawMessage(structured.Bytes()),
		IsError:           ok && f.isError(),
	}, nil
}
