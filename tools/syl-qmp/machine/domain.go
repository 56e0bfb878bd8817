package machine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/digitalocean/go-libvirt"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
)

// agentWait is how many seconds libvirt gives the guest agent for one answer.
const agentWait = 60

// Domain is a guest that libvirt runs.
type Domain struct {
	daemon          Daemon
	domain          libvirt.Domain
	turn, agentTurn turn
	client          atomic.Pointer[client]
	// dump belongs to whoever has the turn.
	dump bytes.Buffer
}

// UUID names the domain for good.
func (d *Domain) UUID() string {
	id := d.domain.UUID
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// Close hangs up.
func (d *Domain) Close() {
	if c := d.client.Swap(nil); c != nil {
		_ = c.socket.Close()
	}
}

// call makes one on the held connection, which is made anew after a restart of the daemon.
func call[T any](ctx context.Context, d *Domain, t turn, do func(*client) (T, error)) (T, error) {
	return inTurn(ctx, t, func() (value T, err error) {
		c := d.client.Load()
		if c == nil || !c.IsConnected() {
			if c, err = d.daemon.dial(ctx); err != nil {
				return value, err
			}
			if old := d.client.Swap(c); old != nil {
				_ = old.socket.Close()
			}
		}
		value, err = do(c)
		return value, translate(err)
	})
}

func (d *Domain) do(ctx context.Context, do func(*client) error) error {
	_, err := call(ctx, d, d.turn, func(c *client) (struct{}, error) { return struct{}{}, do(c) })
	return err
}

// Status is what the daemon believes, once a live QEMU has shown that it answers.
func (d *Domain) Status(ctx context.Context) (Status, error) {
	return call(ctx, d, d.turn, func(c *client) (Status, error) {
		_, _ = c.QEMUDomainMonitorCommand(d.domain, `{"execute":"query-status"}`, 0) // it fails if there is none
		return c.status(d.domain)
	})
}

// Change asks libvirt for a change.
func (d *Domain) Change(ctx context.Context, change Change) error {
	return d.do(ctx, func(c *client) error {
		return map[Change]func(libvirt.Domain) error{
			Start: c.DomainCreate, Pause: c.DomainSuspend, Resume: c.DomainResume, PressPower: c.DomainShutdown, CutPower: c.DomainDestroy,
			Wake:  func(domain libvirt.Domain) error { return c.DomainPmWakeup(domain, 0) },
			Reset: func(domain libvirt.Domain) error { return c.DomainReset(domain, 0) },
		}[change](d.domain)
	})
}

// Screen uses a connection for each picture. The library never finishes a stream, and until the
// connection ends the daemon would keep each picture's file open.
func (d *Domain) Screen(ctx context.Context) (*image.RGBA, error) {
	return inTurn(ctx, d.turn, func() (*image.RGBA, error) {
		d.dump.Reset()
		err := d.daemon.visit(ctx, func(c *client) error {
			if _, err := c.DomainScreenshot(d.domain, &d.dump, 0, 0); d.dump.Len() == 0 {
				return err
			}
			return nil // it fails after a whole picture too, and decoding tells one that is not
		})
		if err != nil {
			return nil, err
		}
		return decodeScreen(d.dump.Bytes())
	})
}

// Monitor passes a QMP command through. QEMU's refusals are in the answer; libvirt's may be of a QEMU that died on it.
func (d *Domain) Monitor(ctx context.Context, command string, args, result any) error {
	answer, err := call(ctx, d, d.turn, func(c *client) (string, error) {
		return c.QEMUDomainMonitorCommand(d.domain, string(request{Execute: command, Args: args}.line()), 0)
	})
	if wire.HasCode(err, wire.CodeRefused) {
		return wire.Errorf(wire.CodeConnectionLost, "%v", err)
	} else if err != nil {
		return err
	}
	return decode("QEMU", []byte(answer), result)
}

// Agent passes a command of the guest agent through. Here it is libvirt that words the agent's refusals.
func (d *Domain) Agent(ctx context.Context, command string, args, result any) error {
	answer, err := call(ctx, d, d.agentTurn, func(c *client) (libvirt.OptString, error) {
		return c.QEMUDomainAgentCommand(d.domain, string(request{Execute: command, Args: args}.line()), agentWait, 0)
	})
	if err == nil {
		return decode("the guest agent", []byte(strings.Join(answer, "")), result)
	}
	if _, reason, refused := strings.Cut(err.Error(), "agent command '"+command+"': "); refused {
		return wire.Errorf(wire.CodeRefused, "the guest agent: %s", reason)
	} else if strings.Contains(err.Error(), "not configured") {
		return wire.Errorf(wire.CodeUnavailable, "the domain has no guest agent").WithHint("add a channel named org.qemu.guest_agent.0")
	} else if wire.HasCode(err, wire.CodeRefused) {
		return wire.Errorf(wire.CodeConnectionLost, "%v", err)
	}
	return err
}

// Greet returns once the agent answers.
func (d *Domain) Greet(ctx context.Context) error {
	return noAgent(guest.Await(ctx, func() (bool, error) {
		if err := d.Agent(ctx, "guest-ping", nil, nil); !wire.HasCode(err, wire.CodeConnectionLost) {
			return true, err
		}
		return false, nil
	}))
}

type snapshotXML struct {
	XMLName xml.Name `xml:"domainsnapshot"`
	Name    string   `xml:"name"`
	Created int64    `xml:"creationTime,omitempty"`
	State   string   `xml:"state,omitempty"`
}

// Snapshots lists those that libvirt knows of, oldest first.
func (d *Domain) Snapshots(ctx context.Context) ([]Snapshot, error) {
	return call(ctx, d, d.turn, func(c *client) ([]Snapshot, error) {
		listed, _, err := c.DomainListAllSnapshots(d.domain, 1, 0)
		all := []Snapshot{}
		for _, snapshot := range listed {
			var s snapshotXML
			text, unread := c.DomainSnapshotGetXMLDesc(snapshot, 0)
			err = cmp.Or(err, unread, xml.Unmarshal([]byte(text), &s))
			all = append(all, Snapshot{snapshot.Name, time.Unix(s.Created, 0).UTC(), s.State != "shutoff" && s.State != "disk-snapshot"})
		}
		slices.SortFunc(all, func(a, b Snapshot) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Name, b.Name)) })
		return all, err
	})
}

// Save saves the disks, and the memory unless the guest is off.
func (d *Domain) Save(ctx context.Context, name string) error {
	text, _ := xml.Marshal(snapshotXML{Name: name}) // of a plain struct
	return d.do(ctx, func(c *client) error {
		_, err := c.DomainSnapshotCreateXML(d.domain, string(text), 0)
		return err
	})
}

// Load gives the guest the status that it had when it was saved.
func (d *Domain) Load(ctx context.Context, s Snapshot) error {
	current, err := call(ctx, d, d.turn, func(c *client) (libvirt.DomainSnapshot, error) {
		if err := c.DomainRevertToSnapshot(libvirt.DomainSnapshot{Name: s.Name, Dom: d.domain}, 0); err != nil {
			return libvirt.DomainSnapshot{}, err
		}
		return c.DomainSnapshotCurrent(d.domain, 0)
	})
	if err == nil && current.Name != s.Name {
		return wire.Errorf(wire.CodeRefused, "libvirt says that the guest is at the snapshot %q", current.Name)
	}
	return err
}

// Delete deletes a snapshot, and keeps those made after it.
func (d *Domain) Delete(ctx context.Context, name string) error {
	return d.do(ctx, func(c *client) error {
		return c.DomainSnapshotDelete(libvirt.DomainSnapshot{Name: name, Dom: d.domain}, 0)
	})
}

// console is a domain's console, on a connection of its own.
type console struct {
	io.Reader
	*io.PipeWriter
	client *client
}

func (c console) Close() error { return errors.Join(c.PipeWriter.Close(), c.client.socket.Close()) }

// onFirstRead tells when the library starts to send, which it does once the daemon has opened the console.
type onFirstRead struct {
	io.Reader
	tell func()
}

func (r onFirstRead) Read(p []byte) (int, error) {
	r.tell()
	return r.Reader.Read(p)
}

// Serial opens the console, unless somebody else has it.
func (d *Domain) Serial(ctx context.Context) (io.ReadWriteCloser, error) {
	c, err := d.daemon.dial(ctx)
	if err != nil {
		return nil, err
	}
	output, received := io.Pipe()
	toSend, input := io.Pipe()
	port, outcome := console{output, input, c}, make(chan error, 2)
	go func() {
		outcome <- translate(c.DomainOpenConsoleBidirectional(d.domain, nil, onFirstRead{toSend, sync.OnceFunc(func() { outcome <- nil })}, received, 0))
		_, _ = received.Close(), toSend.Close()
	}()
	select {
	case err = <-outcome:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		_, _ = port.Close(), output.Close()
		return nil, err
	}
	return port, nil
}
