package adb

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/wire"
)

// MaxPath is the longest path on the device. The file service takes 1,024 bytes, with a mode or a suffix.
const MaxPath = 900

// Refusal is a transfer that the device turned down. It has deleted whatever it had written.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// record is how the file service frames everything: four letters, a number, and perhaps that many bytes.
func record(kind string, number int, data []byte) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte(kind), uint32(number)), data...)
}

func (c *conn) nextRecord(path string) (kind string, data []byte, err error) {
	header, err := c.read(8)
	if err != nil {
		return "", nil, err
	}
	size := binary.LittleEndian.Uint32(header[4:])
	if size > chunk {
		return "", nil, errForeign
	}
	if data, err = c.read(int(size)); err != nil || string(header[:4]) != "FAIL" {
		return string(header[:4]), data, err
	}
	code := wire.CodeUnavailable
	switch reason := string(data); {
	case strings.Contains(reason, "No such file"):
		code = wire.CodeNotFound
	case strings.Contains(reason, "Permission denied") || strings.Contains(reason, "Read-only"):
		code = wire.CodeDenied
	}
	return "", nil, Refusal{wire.Errorf(code, "%s: %s", path, data)}
}

// Send writes a file, and any folder that it needs. Before is called last before the device hears of it.
func (d Device) Send(ctx context.Context, content io.Reader, path string, mode fs.FileMode, before func() error) error {
	const regular = 0o100000
	c, err := d.open(ctx, "sync:", nil)
	if err != nil {
		return err
	}
	defer c.close()
	if err := before(); err != nil {
		return err
	}
	target := fmt.Appendf(nil, "%s,%d", path, regular|mode.Perm())
	sent := c.write(record("SEND", len(target), target))
	for data := make([]byte, chunk); sent == nil; {
		n, err := content.Read(data)
		if errors.Is(err, io.EOF) {
			_ = c.write(record("DONE", int(time.Now().Unix()), nil))
			break
		} else if err != nil {
			return err
		}
		sent = c.write(record("DATA", n, data[:n]))
	}
	// A device that stops taking data has often said why.
	kind, _, err := c.nextRecord(path)
	if err == nil && kind != "OKAY" {
		return errForeign
	}
	return err
}

// Receive reads a file.
func (d Device) Receive(ctx context.Context, path string, to io.Writer) error {
	c, err := d.open(ctx, "sync:", nil)
	if err != nil {
		return err
	}
	defer c.close()
	for err = c.write(record("RECV", len(path), []byte(path))); err == nil; {
		var kind string
		var data []byte
		kind, data, err = c.nextRecord(path)
		switch {
		case err != nil || kind == "DONE":
			return err
		case kind != "DATA":
			return errForeign
		}
		_, err = to.Write(data)
	}
	return err
}
