package sway

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/tool"
)

const magic = "i3-ipc"

// The kinds of message.
const runCommand, getWorkspaces, getTree = 0, 1, 4

// client is a held connection to sway's socket. A request that is given up takes the connection with it,
// as its answer would otherwise be taken for the next one's.
type client struct {
	path string
	mu   sync.Mutex
	conn net.Conn
}

func (c *client) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil {
		_ = c.conn.Close()
	}
}

func (c *client) request(ctx context.Context, kind uint32, payload string, reply any) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil {
		if c.conn, err = ipc.Dial(c.path); err != nil {
			return fmt.Errorf("sway does not answer: %w", err)
		}
	}
	conn := c.conn
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	body, err := exchange(conn, kind, payload)
	if !stop() || err != nil {
		_, c.conn = conn.Close(), nil
		return cmp.Or(context.Cause(ctx), fmt.Errorf("sway does not answer: %w", err))
	}
	return json.Unmarshal(body, reply)
}

func exchange(conn net.Conn, kind uint32, payload string) ([]byte, error) {
	header := binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32([]byte(magic), uint32(len(payload))), kind)
	if _, err := conn.Write(append(header, payload...)); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(conn, header); err != nil {
		return nil, err
	}
	body := make([]byte, binary.NativeEndian.Uint32(header[len(magic):]))
	_, err := io.ReadFull(conn, body)
	return body, err
}

func (c *client) command(ctx context.Context, format string, args ...any) error {
	var replies []struct {
		Success bool
		Error   string
	}
	if err := c.request(ctx, runCommand, fmt.Sprintf(format, args...), &replies); err != nil {
		return err
	}
	for _, reply := range replies {
		if !reply.Success {
			return tool.Proven(fmt.Errorf("sway refused: %s", reply.Error))
		}
	}
	return nil
}
