// Package stdio is MCP's transport over stdin and stdout, for a server that must outlast
// a message that is too long or too deep. The SDK's own ends the session at one.
package stdio

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// These are the SDK's limits.
const (
	maxBytes = mcp.DefaultMaxLineLength
	maxDepth = 1000
)

const refusal = "The message is over 16 MiB, or nested over 1,000 deep. It was not read, and nothing was done: shorten it."

// Transport starts to read stdin. A request past the limits gets an error, and a
// response past them is taken for one.
func Transport() mcp.Transport {
	screened, server := io.Pipe()
	// The SDK and screen each write a message in one call, and an os.File takes those in turn.
	go func() { server.CloseWithError(screen(os.Stdin, server, os.Stdout)) }()
	return &mcp.IOTransport{Reader: screened, Writer: os.Stdout, MaxLineLength: -1}
}

// screen passes the lines that are within the limits on to the server.
func screen(in io.Reader, server, client io.Writer) error {
	for lines := bufio.NewReader(in); ; {
		line, o, readErr := readLine(lines)
		var err error
		if o.isWithinLimits() {
			_, err = server.Write(line)
		} else {
			err = refuse(o, server, client)
		}
		if err != nil {
			return err
		} else if readErr != nil {
			return readErr
		}
	}
}

// readLine outlines a line to its end, and keeps it only while it is within the limits.
func readLine(r *bufio.Reader) (line []byte, o outline, err error) {
	for {
		chunk, err := r.ReadSlice('\n')
		if o.add(chunk); o.isWithinLimits() {
			line = append(line, chunk...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, o, err
		}
	}
}

// refuse gives an error to the side that waits for one.
func refuse(o outline, server, client io.Writer) error {
	var message struct{ ID, Method json.RawMessage }
	waiting := client
	switch err := json.Unmarshal(o.top, &message); {
	case err != nil:
		message.ID = json.RawMessage("null")
	case message.ID == nil: // a notification
		return nil
	case message.Method == nil: // a response
		waiting = server
	}
	_, err := fmt.Fprintf(waiting, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", message.ID, jsonrpc.CodeInvalidRequest, refusal)
	return err
}
