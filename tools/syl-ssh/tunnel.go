package main

import (
	"net"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/shell"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/held"
)

type tunnelRequest struct {
	onHost
	To      string `json:"to" syl:"arg,required,log" help:"PORT, HOST:PORT or a socket's path, as the host sees it"`
	Port    int    `json:"port" min:"0" max:"65535" help:"The local port; a free one by default"`
	Owner   int    `json:"owner" min:"1" syl:"operator" help:"Close it when the process with this pid ends"`
	AnyUser bool   `json:"any_user" syl:"operator" help:"Let other users of this machine use it too"`
}

func (r *tunnelRequest) Validate() error {
	if err := r.onHost.Validate(); err != nil || strings.HasPrefix(r.To, "/") {
		return err
	}
	if !strings.Contains(r.To, ":") {
		r.To = "localhost:" + r.To
	}
	host, port, _ := net.SplitHostPort(r.To)
	if n, _ := strconv.ParseUint(port, 10, 64); host == "" || n == 0 || n > 65535 {
		return wire.Errorf(wire.CodeInvalid, "to must be PORT, HOST:PORT or the absolute path of a socket")
	}
	return nil
}

// Assess asks, as what goes through a tunnel cannot be classified. Opening one leaves nothing in doubt.
func (r *tunnelRequest) Assess(c *tool.Call) (tool.Risk, error) {
	who := "any process of this user"
	if r.AnyUser {
		who = "any process on this machine"
	}
	risk, err := r.assessChange(c, shell.Unknown, "tunnel to "+r.To, who+" can then talk to that service", "close_tunnel")
	risk.ReadOnly = true
	return risk, err
}

// tunnel gives the tunnel to the stream that asks. A command line ends at once, so its tunnel is the session's.
func tunnel(c *tool.Call, r *tunnelRequest) (*held.Tunnel, error) {
	wanted := held.NewTunnel{To: r.To, Port: r.Port, AnyUser: r.AnyUser}
	if r.Owner != 0 {
		owner, alive := proc.Inspect(r.Owner)
		if !alive {
			return nil, wire.Errorf(wire.CodeNotFound, "there is no process %d to own the tunnel", r.Owner)
		}
		wanted.Owner = owner.ID
	} else if fromArgv, _ := c.Stdio(); fromArgv == nil {
		wanted.Owner = proc.Self()
	}
	return held.OpenTunnel.Do(c, r.route, wanted)
}

type closeTunnelRequest struct {
	closing
	Port int `json:"port" min:"0" max:"65535" syl:"arg" help:"Its local port; all of the host's by default"`
}

func closeTunnel(c *tool.Call, r *closeTunnelRequest) (*held.ClosedTunnels, error) {
	return nothingOpen(held.CloseTunnel.Do(c, nil, r.Port))
}
