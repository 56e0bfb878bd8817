// Package adb speaks the adb server's own protocol on its socket: a request is four hex digits of length
// and a service's name, and the answer is OKAY, or FAIL and a reason.
package adb

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/wire"
)

// The error codes of this package, beyond the shared ones.
const (
	CodeOffline      wire.Code = "offline"
	CodeUnauthorized wire.Code = "unauthorized"
)

// Ready is the state of a device that takes commands.
const Ready = "device"

// Server is where an adb server listens.
type Server struct {
	Network string `json:"network"`
	Address string `json:"address"`
}

// Locate returns the server that the adb command would use.
func Locate() (Server, error) {
	spec := strings.TrimSpace(os.Getenv("ADB_SERVER_SOCKET"))
	if spec == "" {
		host, port := cmp.Or(os.Getenv("ANDROID_ADB_SERVER_ADDRESS"), "127.0.0.1"), cmp.Or(os.Getenv("ANDROID_ADB_SERVER_PORT"), "5037")
		return Server{"tcp", net.JoinHostPort(host, port)}, nil
	}
	switch kind, address, _ := strings.Cut(spec, ":"); {
	case kind == "tcp" && !strings.Contains(address, ":"):
		return Server{"tcp", "127.0.0.1:" + address}, nil
	case kind == "tcp":
		return Server{"tcp", address}, nil
	case kind == "localfilesystem" || kind == "local":
		return Server{"unix", address}, nil
	case kind == "localabstract":
		return Server{"unix", "@" + address}, nil
	}
	return Server{}, wire.Errorf(wire.CodeInvalid, "ADB_SERVER_SOCKET is %.80q, not tcp:HOST:PORT, localfilesystem:PATH or localabstract:NAME", spec)
}

// conn is one connection, which serves one service and is closed when its context ends.
type conn struct {
	net.Conn
	in     *bufio.Reader
	ctx    context.Context
	detach func() bool
}

func (s Server) dial(ctx context.Context) (*conn, error) {
	socket, err := (&net.Dialer{KeepAlive: -1}).DialContext(ctx, s.Network, s.Address)
	if deadline, timed := ctx.Deadline(); err != nil && (ctx.Err() != nil || (timed && !time.Now().Before(deadline))) {
		<-ctx.Done() // the socket's own timer can be the first to fire
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), error(wire.Errorf(wire.CodeUnavailable, "no adb server answers: %v", err).WithHint("start one: adb start-server")))
	}
	return &conn{socket, bufio.NewReader(socket), ctx, context.AfterFunc(ctx, func() { _ = socket.Close() })}, nil
}

func (c *conn) close() {
	c.detach()
	_ = c.Close()
}

// lost is the error for a connection that ended early.
func (c *conn) lost() error {
	return cmp.Or(context.Cause(c.ctx), error(wire.Errorf(wire.CodeConnectionLost, "the connection to the device was lost")))
}

func (c *conn) read(n int) ([]byte, error) {
	data := make([]byte, n)
	if _, err := io.ReadFull(c.in, data); err != nil {
		return nil, c.lost()
	}
	return data, nil
}

func (c *conn) write(data []byte) error {
	if _, err := c.Write(data); err != nil {
		return c.lost()
	}
	return nil
}

var errForeign = wire.Errorf(wire.CodeUnavailable, "the answer is not in adb's protocol")

func (c *conn) text() (string, error) {
	digits, err := c.read(4)
	if err != nil {
		return "", err
	}
	n, err := strconv.ParseUint(string(digits), 16, 16)
	if err != nil {
		return "", errForeign
	}
	text, err := c.read(int(n))
	return string(text), err
}

func (c *conn) request(service string) error {
	if err := c.write(fmt.Appendf(nil, "%04x%s", len(service), service)); err != nil {
		return err
	}
	switch status, err := c.read(4); {
	case err != nil || string(status) == "OKAY":
		return err
	case string(status) != "FAIL":
		return errForeign
	}
	reason, err := c.text()
	if err != nil {
		return err
	}
	reason, _, _ = strings.Cut(reason, "\n")
	switch {
	case reason == "closed":
		return c.lost()
	case strings.HasSuffix(reason, "not found"):
		return wire.Errorf(CodeOffline, "%s", reason).WithHint("plug it in or connect to it again, and wait with ready")
	case strings.HasPrefix(reason, "device unauthorized"):
		return Unready("the device", "unauthorized")
	case strings.HasPrefix(reason, "device offline") || strings.HasPrefix(reason, "device still"):
		return Unready("the device", "offline")
	}
	return wire.Errorf(wire.CodeUnavailable, "adb: %s", reason)
}

// Unready is the error for a device in any state but Ready.
func Unready(name, state string) error {
	switch state {
	case "unauthorized":
		return wire.Errorf(CodeUnauthorized, "%s has not authorised this computer", name).WithHint(`its owner must unlock it and accept "Allow USB debugging"`)
	case "no permissions":
		return wire.Errorf(wire.CodeDenied, "this user may not open %s", name).WithHint("install udev rules for Android devices, and join the group plugdev")
	}
	return wire.Errorf(CodeOffline, "%s is %s", name, wire.Printable(state)).WithHint("wait for it with ready, or plug it in again")
}

func (s Server) query(ctx context.Context, service string) (string, error) {
	c, err := s.dial(ctx)
	if err != nil {
		return "", err
	}
	defer c.close()
	if err := c.request(service); err != nil {
		return "", err
	}
	return c.text()
}

// Listed is a device that the server knows of.
type Listed struct {
	Serial string `json:"serial"`
	State  string `json:"state"`
}

// Devices lists the server's devices. It uses the short listing, as only there a tab ends the serial,
// which may hold spaces.
func (s Server) Devices(ctx context.Context) (devices []Listed, err error) {
	listing, err := s.query(ctx, "host:devices")
	for line := range strings.Lines(listing) {
		serial, state, _ := strings.Cut(strings.TrimRight(line, "\n"), "\t")
		if strings.HasPrefix(state, "no permissions") { // advice follows
			state = "no permissions"
		}
		devices = append(devices, Listed{serial, state})
	}
	return devices, err
}

// Connect has the server connect to a device on the network. The server says OKAY even if it could not.
func (s Server) Connect(ctx context.Context, address string) error {
	answer, err := s.query(ctx, "host:connect:"+address)
	known := func(start string) bool { return strings.HasPrefix(answer, start) }
	if err != nil || slices.ContainsFunc([]string{"connected to", "already connected to", "failed to authenticate"}, known) {
		return err
	}
	return wire.Errorf(wire.CodeUnavailable, "adb: %s", answer)
}

// Device is one device of a server.
type Device struct {
	Server
	Serial string `json:"serial"`
}

// Check refuses a device whose shell gives no exit codes.
func (d Device) Check(ctx context.Context) error {
	features, err := d.query(ctx, "host-serial:"+d.Serial+":features")
	if err == nil && !slices.Contains(strings.Split(features, ","), "shell_v2") {
		return wire.Errorf(wire.CodeUnavailable, "%s is older than Android 7, and cannot say whether a command worked", d.Serial)
	}
	return err
}

// open reaches a service on the device. Before, unless nil, is called once the server has the device and
// before the device hears anything.
func (d Device) open(ctx context.Context, service string, before func() error) (*conn, error) {
	c, err := d.dial(ctx)
	if err != nil {
		return nil, err
	}
	if err = c.request("host:transport:" + d.Serial); err == nil && before != nil {
		err = before()
	}
	if err == nil {
		err = c.request(service)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}
