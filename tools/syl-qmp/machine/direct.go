package machine

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/digitalocean/go-qemu/qmp"

	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/wire"
)

// Sockets are where a QEMU listens. Only QMP is needed.
type Sockets struct{ QMP, QGA, Serial string }

// Direct is a QEMU that is reached by its sockets.
type Direct struct {
	agent
	sockets Sockets
	turn    turn
	monitor atomic.Pointer[qmp.SocketMonitor]
	closed  atomic.Bool

	// These belong to whoever has the turn.
	calls  int
	screen *screenFile
	dump   []byte
}

// NewDirect returns a machine that connects when it is first used, and again after any loss.
func NewDirect(sockets Sockets) *Direct {
	return &Direct{agent: agent{socket: sockets.QGA, turn: newTurn()}, sockets: sockets, turn: newTurn()}
}

// Close hangs up, which also ends a call that was given up.
func (d *Direct) Close() {
	d.closed.Store(true)
	d.agent.hangUp()
	d.hangUp()
}

func (d *Direct) hangUp() {
	if monitor := d.monitor.Swap(nil); monitor != nil {
		_ = monitor.Disconnect()
	}
}

// codeUnreachable is a socket at which no QEMU listens.
const codeUnreachable wire.Code = "unreachable"

func dialError(path string, err error) error {
	switch {
	case errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED):
		return wire.Errorf(codeUnreachable, "no QEMU listens at %s", path)
	case errors.Is(err, os.ErrPermission):
		return wire.Errorf(wire.CodeDenied, "this user may not connect to %s", path)
	case errors.Is(err, syscall.EAGAIN):
		return wire.Errorf(wire.CodeBusy, "%s takes no more clients", path).WithHint("QEMU serves one at a time on a socket: give it another")
	}
	return err
}

func (d *Direct) connect() (*qmp.SocketMonitor, error) {
	if monitor := d.monitor.Load(); monitor != nil {
		return monitor, nil
	}
	monitor, err := qmp.NewSocketMonitor("unix", d.sockets.QMP, time.Second)
	if err != nil {
		return nil, dialError(d.sockets.QMP, err)
	}
	if d.screen != nil { // QEMU may have dropped its end with the last client
		d.screen.close()
		d.screen = nil
	}
	if d.monitor.Store(monitor); d.closed.Load() {
		err = errClosed
	} else if err = monitor.Connect(); err == nil {
		return monitor, nil
	} else if _, foreign := errors.AsType[*json.SyntaxError](err); foreign {
		err = wire.Errorf(wire.CodeInvalid, "%s does not speak QMP", d.sockets.QMP).WithHint("it must be QEMU's -qmp, not its -monitor or -serial")
	} else {
		err = lost("QEMU")
	}
	d.hangUp()
	return nil, err
}

// run needs the turn. Commands are numbered, as QEMU gives a new client the answer that an earlier one left.
func (d *Direct) run(command string, args any, file *os.File) ([]byte, error) {
	monitor, err := d.connect()
	if err != nil {
		return nil, err
	}
	d.calls++
	asked := request{command, args, strconv.Itoa(d.calls)}
	line, err := monitor.RunWithFile(asked.line(), file)
	line = slices.Clone(line) // it is the library's buffer
	_, broken := errors.AsType[net.Error](err)
	_, cutShort := errors.AsType[*json.SyntaxError](err)
	var answer reply
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		err = wire.Errorf(wire.CodeTooLarge, "QEMU's answer to %s is over 64 KiB", command)
	case err != nil && !broken && !cutShort:
		return nil, wire.Errorf(wire.CodeRefused, "QEMU: %v", err)
	case err == nil && json.Unmarshal(line, &answer) == nil && answer.ID == asked.ID:
		return line, nil
	default:
		err = lost("QEMU")
	}
	d.hangUp()
	return nil, err
}

// Monitor runs a QMP command.
func (d *Direct) Monitor(ctx context.Context, command string, args, result any) error {
	line, err := inTurn(ctx, d.turn, func() ([]byte, error) { return d.run(command, args, nil) })
	if err != nil {
		return err
	}
	return decode("QEMU", line, result)
}

// Status is Off if QEMU has ended. It finds out that a connection is dead, so that an action after it does not.
func (d *Direct) Status(ctx context.Context) (Status, error) {
	status, err := d.RunState(ctx)
	if wire.HasCode(err, codeUnreachable) {
		return Off, nil
	}
	return status, err
}

// RunState is Status for a QEMU that must be there.
func (d *Direct) RunState(ctx context.Context) (status Status, err error) {
	var answer struct{ Status Status }
	for range 3 { // a dying QEMU may yet accept a connection
		if err = d.Monitor(ctx, "query-status", nil, &answer); !wire.HasCode(err, wire.CodeConnectionLost) {
			break
		}
	}
	switch answer.Status {
	case "shutdown":
		return Off, err
	case "prelaunch", "restore-vm":
		return Paused, err
	}
	return answer.Status, err
}

// Change sends the commands for a change.
func (d *Direct) Change(ctx context.Context, change Change) error {
	for _, command := range map[Change][]string{
		Start: {"system_reset", "cont"}, Pause: {"stop"}, Resume: {"cont"}, Wake: {"system_wakeup"}, Reset: {"system_reset"},
		PressPower: {"system_powerdown"}, CutPower: {"quit"},
	}[change] {
		if err := d.Monitor(ctx, command, nil, nil); err != nil && (change != CutPower || !wire.HasCode(err, wire.CodeConnectionLost)) {
			return err
		}
	}
	return nil
}

// Screen has QEMU write to a descriptor that it was handed, which works whatever user it is and whatever
// files it sees.
func (d *Direct) Screen(ctx context.Context) (*image.RGBA, error) {
	return inTurn(ctx, d.turn, func() (*image.RGBA, error) {
		if _, err := d.connect(); err != nil {
			return nil, err
		}
		if d.screen == nil {
			if err := d.handOverFile(); err != nil {
				return nil, err
			}
		}
		_, err := d.run("screendump", struct {
			File string `json:"filename"`
		}{fmt.Sprint("/dev/fdset/", d.screen.set)}, nil)
		var unread error
		if d.dump, unread = d.screen.take(d.dump); err != nil || unread != nil {
			return nil, cmp.Or(err, unread)
		}
		return decodeScreen(d.dump)
	})
}

func (d *Direct) handOverFile() error {
	file, err := newScreenFile()
	if err != nil {
		return err
	}
	var added struct {
		Set int `json:"fdset-id"`
	}
	line, err := d.run("add-fd", nil, file.writer)
	if err == nil {
		err = decode("QEMU", line, &added)
	}
	if err != nil {
		file.close()
		return err
	}
	d.screen, file.set = file, added.Set
	return nil
}

// Snapshots lists those of the writable disks. One of the disks holds the memory for all.
func (d *Direct) Snapshots(ctx context.Context) ([]Snapshot, error) {
	var drives []struct {
		Inserted struct {
			RO    bool
			Image struct {
				Snapshots []struct {
					Name   string
					Date   int64 `json:"date-sec"`
					Memory int64 `json:"vm-state-size"`
				}
			}
		}
	}
	err := d.Monitor(ctx, "query-block", nil, &drives)
	all := []Snapshot{}
	for _, drive := range drives {
		for _, s := range drive.Inserted.Image.Snapshots {
			if i := slices.IndexFunc(all, func(known Snapshot) bool { return known.Name == s.Name }); i >= 0 {
				all[i].Memory = all[i].Memory || s.Memory > 0
			} else if !drive.Inserted.RO {
				all = append(all, Snapshot{s.Name, time.Unix(s.Date, 0).UTC(), s.Memory > 0})
			}
		}
	}
	return all, err
}

// onSnapshot uses the human monitor, which picks the disks itself. It says nothing unless it fails.
func (d *Direct) onSnapshot(ctx context.Context, command, name string) error {
	printed, err := Human(ctx, d, command+` "`+name+`"`)
	if err == nil && printed != "" && (!strings.HasPrefix(printed, "warning:") || strings.Contains(printed, "Error")) {
		return wire.Errorf(wire.CodeRefused, "QEMU: %.400s", strings.TrimPrefix(printed, "Error: "))
	}
	return err
}

// Save saves the disks and the memory.
func (d *Direct) Save(ctx context.Context, name string) error {
	return d.onSnapshot(ctx, "savevm", name)
}

// Load leaves the guest paused if it fails.
func (d *Direct) Load(ctx context.Context, s Snapshot) error {
	return d.onSnapshot(ctx, "loadvm", s.Name)
}

// Delete deletes a snapshot from every disk.
func (d *Direct) Delete(ctx context.Context, name string) error {
	return d.onSnapshot(ctx, "delvm", name)
}

// Serial connects to the serial socket.
func (d *Direct) Serial(context.Context) (io.ReadWriteCloser, error) {
	if d.sockets.Serial == "" {
		return nil, wire.Errorf(wire.CodeUnavailable, "the session has no serial socket").WithHint("close it, and attach with serial")
	}
	conn, err := ipc.Dial(d.sockets.Serial)
	return conn, dialError(d.sockets.Serial, err)
}
