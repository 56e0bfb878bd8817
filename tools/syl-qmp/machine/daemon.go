package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/digitalocean/go-libvirt"
	"github.com/digitalocean/go-libvirt/socket/dialers"

	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/wire"
)

// Daemon is a libvirt daemon of this machine.
type Daemon struct {
	Socket string
	// Name is qemu:///system or qemu:///session.
	Name string
}

// Locate returns the daemon of a URI. Without one it is, as for virsh, the system's for root and else the user's.
func Locate(uri string) (Daemon, error) {
	if uri = strings.TrimSpace(uri); uri == "" && os.Getuid() == 0 {
		uri = "qemu:///system"
	}
	parsed, err := url.Parse(cmp.Or(uri, "qemu:///session"))
	if err != nil || (parsed.Scheme != "qemu" && parsed.Scheme != "qemu+unix") || parsed.Host != "" || (parsed.Path != "/system" && parsed.Path != "/session") {
		return Daemon{}, wire.Errorf(wire.CodeInvalid, "the libvirt URI must be qemu:///system or qemu:///session").
			WithHint("for another host, forward its socket and give qemu+unix:///system?socket=PATH")
	}
	daemon, dir := Daemon{parsed.Query().Get("socket"), "qemu://" + parsed.Path}, "/run"
	if daemon.Socket != "" {
		return daemon, nil
	}
	if parsed.Path == "/session" {
		dir = cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), fmt.Sprint("/run/user/", os.Getuid()))
	}
	daemon.Socket = dir + "/libvirt/virtqemud-sock"
	if _, err := os.Stat(daemon.Socket); err != nil { // the one daemon of older systems
		daemon.Socket = dir + "/libvirt/libvirt-sock"
	}
	return daemon, nil
}

// client is one connection. Closing it fails every call that waits on it.
type client struct {
	*libvirt.Libvirt
	socket net.Conn
}

func (d Daemon) dial(ctx context.Context) (*client, error) {
	socket, err := ipc.Dial(d.Socket)
	if errors.Is(err, os.ErrPermission) {
		return nil, wire.Errorf(wire.CodeDenied, "this user may not connect to %s", d.Socket).WithHint("join the group libvirt")
	} else if err != nil {
		return nil, wire.Errorf(wire.CodeUnavailable, "no libvirt daemon listens at %s", d.Socket).WithHint("this starts it, or says why not: virsh -c %s list", d.Name)
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	c := &client{libvirt.NewWithDialer(dialers.NewAlreadyConnected(&oneStream{Conn: socket})), socket}
	if err := c.ConnectToURI(libvirt.ConnectURI(d.Name)); err != nil {
		_ = socket.Close()
		return nil, cmp.Or(context.Cause(ctx), translate(err))
	}
	return c, nil
}

// visit makes calls on a connection of their own, which ends with ctx.
func (d Daemon) visit(ctx context.Context, calls func(*client) error) error {
	c, err := d.dial(ctx)
	if err != nil {
		return err
	}
	defer c.socket.Close()
	defer context.AfterFunc(ctx, func() { _ = c.socket.Close() })()
	if err := calls(c); err != nil {
		return cmp.Or(context.Cause(ctx), translate(err))
	}
	return nil
}

// translate tells the daemon's answers from the lack of one.
func translate(err error) error {
	answer, answered := errors.AsType[libvirt.Error](err)
	switch code := libvirt.ErrorNumber(answer.Code); {
	case err == nil:
		return nil
	case !answered:
		return lost("libvirt")
	case code == libvirt.ErrNoDomain:
		return wire.Errorf(wire.CodeNotFound, "libvirt: %s", answer.Message).WithHint("list names the domains")
	case code == libvirt.ErrAgentUnresponsive || code == libvirt.ErrAgentUnsynced || code == libvirt.ErrOperationTimeout:
		return wire.Errorf(wire.CodeConnectionLost, "libvirt: %s", answer.Message)
	}
	return wire.Errorf(wire.CodeRefused, "libvirt: %.400s", answer.Message)
}

var domainStatuses = map[libvirt.DomainState]Status{
	libvirt.DomainRunning: Running, libvirt.DomainBlocked: Running, libvirt.DomainPaused: Paused, libvirt.DomainShutdown: "shutting-down",
	libvirt.DomainShutoff: Off, libvirt.DomainCrashed: "crashed", libvirt.DomainPmsuspended: Suspended,
}

func (c *client) status(domain libvirt.Domain) (Status, error) {
	state, _, err := c.DomainGetState(domain, 0)
	if libvirt.IsNotFound(err) { // a transient domain goes when it stops
		return Off, nil
	}
	return cmp.Or(domainStatuses[libvirt.DomainState(state)], "unknown"), err
}

// Listed is a domain.
type Listed struct {
	Domain string `json:"domain"`
	Status Status `json:"status"`
}

// Domains lists the daemon's domains by name.
func (d Daemon) Domains(ctx context.Context) (all []Listed, err error) {
	err = d.visit(ctx, func(c *client) error {
		domains, _, err := c.ConnectListAllDomains(1, 0)
		for _, domain := range domains {
			status, unknown := c.status(domain)
			all, err = append(all, Listed{domain.Name, status}), cmp.Or(err, unknown)
		}
		return err
	})
	slices.SortFunc(all, func(a, b Listed) int { return cmp.Compare(a.Domain, b.Domain) })
	return all, err
}

// Find returns the domain of a name.
func (d Daemon) Find(ctx context.Context, name string) (*Domain, error) {
	found := &Domain{daemon: d, turn: newTurn(), agentTurn: newTurn()}
	err := d.visit(ctx, func(c *client) (err error) {
		found.domain, err = c.DomainLookupByName(name)
		return err
	})
	return found, err
}

// URI names the daemon whatever the environment is.
func (d Daemon) URI() string { return d.Name + "?" + url.Values{"socket": {d.Socket}}.Encode() }
