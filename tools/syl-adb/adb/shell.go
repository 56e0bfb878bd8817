package adb

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/syl-tools/syl/lib/wire"
)

// MaxCommand is the longest command line, which with its framing must fit a request's four hex digits.
const MaxCommand = 60 << 10

const shellService = "shell,v2,raw:"

// The kinds of packet in the shell protocol. Each is one byte, and then four of length.
const (
	stdin byte = iota
	stdout
	stderr
	exit
	closeStdin
)

// chunk is the most data that one packet of the shell or of the file service takes.
const chunk = 64 << 10

// Command is a line for the device's shell.
type Command struct {
	Line           string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Before, unless nil, is called last before the device can hear of the command.
	Before func() error
}

// Run runs a command and returns its exit code. Without an error, the command has ended.
func (d Device) Run(ctx context.Context, cmd Command) (int, error) {
	if len(cmd.Line) > MaxCommand {
		return 0, wire.Errorf(wire.CodeTooLarge, "a command has at most 60 KiB")
	}
	if cmd.Stdin == nil {
		cmd.Line = "exec </dev/null; " + cmd.Line // which saves the round trip of closing it
	}
	c, err := d.open(ctx, shellService+cmd.Line, cmd.Before)
	if err != nil {
		return 0, err
	}
	defer c.close()
	if cmd.Stdin != nil {
		go c.feed(cmd.Stdin)
	}
	return c.collect(cmd)
}

// collect passes on a command's output until its exit code comes.
func (c *conn) collect(cmd Command) (int, error) {
	for {
		header, err := c.read(5)
		if err != nil {
			return 0, err
		}
		size := binary.LittleEndian.Uint32(header[1:])
		if size > 16*chunk || (header[0] == exit && size != 1) {
			return 0, errForeign
		}
		data, err := c.read(int(size))
		switch {
		case err != nil:
		case header[0] == exit:
			return int(data[0]), nil
		case header[0] == stdout:
			_, err = cmd.Stdout.Write(data)
		case header[0] == stderr:
			_, err = cmd.Stderr.Write(data)
		}
		if err != nil {
			return 0, err
		}
	}
}

func packet(kind byte, data []byte) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte{kind}, uint32(len(data))), data...)
}

// feed sends the input. If that fails, the command's own end or the lost connection tells.
func (c *conn) feed(input io.Reader) {
	for data, kind := make([]byte, chunk), stdin; kind == stdin; {
		n, err := input.Read(data)
		if n == 0 && err != nil {
			kind = closeStdin
		}
		if c.write(packet(kind, data[:n])) != nil {
			return
		}
	}
}
