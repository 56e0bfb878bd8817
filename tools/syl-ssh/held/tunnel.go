package held

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/syl-tools/syl/lib/sys/peer"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
)

const (
	maxTunnels = 32
	ownerPoll  = 100 * time.Millisecond
	reachWait  = 30 * time.Second
)

// Tunnel is a port of this machine's loopback that leads to an address as the host sees it.
type Tunnel struct {
	Listen string `json:"listen"`
	Port   int    `json:"port"`
	To     string `json:"to"`
	Drops
}

// Drops are the connections that were accepted and not carried. A client that only sends cannot tell.
type Drops struct {
	Dropped  int    `json:"dropped,omitempty"`
	LastDrop string `json:"last_drop,omitempty"`
}

// ClosedTunnels is the result of closing some.
type ClosedTunnels struct {
	tool.Closed
	Drops
}

// NewTunnel asks for a tunnel. Without an Owner it belongs to the session alone.
type NewTunnel struct {
	To    string
	Port  int
	Owner proc.ID
	// AnyUser lets other users of this machine through too.
	AnyUser bool
}

type tunnel struct {
	Tunnel
	close func()
}

// OpenTunnel listens once the host has reached the target.
var OpenTunnel = step("tunnel", wire.Action, func(k *Keeper, c *tool.Call, a Access, wanted *NewTunnel) (*Tunnel, error) {
	probe, release, err := k.forward(c, a, wanted.To)
	if err != nil {
		return nil, err
	}
	_ = probe.Close()
	release()
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.tunnels) >= maxTunnels {
		return nil, wire.Errorf(wire.CodeTooLarge, "a session has at most %d tunnels", maxTunnels)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(wanted.Port)))
	if err != nil {
		return nil, wire.Errorf(wire.CodeBusy, "%v", err).WithHint("leave port out for a free one")
	}
	if err := c.Dispatch(); err != nil {
		_ = listener.Close()
		return nil, err
	}
	life, end := context.WithCancel(context.Background())
	t := &tunnel{Tunnel{listener.Addr().String(), listener.Addr().(*net.TCPAddr).Port, wanted.To, Drops{}}, func() {
		_ = listener.Close()
		end()
	}}
	k.tunnels = append(k.tunnels, t)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				var err error
				if !wanted.AnyUser {
					err = checkUser(conn)
				}
				if err == nil {
					err = k.carry(life, Access{Route: a.Route, Caller: proc.Self()}, conn.(*net.TCPConn), t.To)
				}
				if err != nil {
					k.noteDrop(t, err)
				}
			}()
		}
	}()
	go func() {
		for wanted.Owner.PID != 0 && life.Err() == nil {
			if time.Sleep(ownerPoll); !wanted.Owner.Alive() {
				k.closeTunnels(func(other *tunnel) bool { return other == t })
			}
		}
	}()
	return new(t.Tunnel), nil
}).opening()

// checkUser refuses a connection unless it comes from this user or from root.
func checkUser(conn net.Conn) error {
	switch client, found := peer.Find(conn); {
	case !found || !client.Known():
		return errors.New("the client had closed before its user could be checked; have it wait for the server's close, or open the tunnel with any_user")
	case client.UID != 0 && client.UID != os.Geteuid():
		return fmt.Errorf("the client was user %d's", client.UID)
	}
	return nil
}

func (k *Keeper) noteDrop(t *tunnel, why error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	t.Dropped++
	t.LastDrop = why.Error()
}

func (k *Keeper) forward(ctx context.Context, a Access, to string) (far net.Conn, release func(), err error) {
	conn, release, err := k.acquire(ctx, a)
	if err != nil {
		return nil, nil, err
	}
	if far, err = conn.Forward(ctx, to); err != nil {
		release()
	}
	return far, release, err
}

// carry logs in again if the link was lost, where that needs nobody's answer. It fails if the target is not reached.
func (k *Keeper) carry(life context.Context, a Access, near *net.TCPConn, to string) error {
	ctx, cancel := context.WithTimeout(life, reachWait)
	defer cancel()
	far, release, err := k.forward(ctx, a, to)
	for coded := wire.AsError; err != nil && (coded(err).Code == codeSecret || coded(err).Code == codeQuestion); {
		a.Answer = &Answer{}
		far, release, err = k.forward(ctx, a, to)
	}
	if err != nil {
		return err
	}
	defer release()
	defer far.Close()
	defer context.AfterFunc(life, func() { _, _ = near.Close(), far.Close() })()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		if _, err := io.Copy(touching{far, k.session}, near); err != nil {
			_ = far.Close()
		} else if half, ok := far.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	if _, err := io.Copy(touching{near, k.session}, far); err == nil && near.CloseWrite() == nil {
		<-sent
	}
	return nil
}

// touching keeps a session open for as long as its tunnel carries something.
type touching struct {
	to      io.Writer
	session *tool.Session
}

func (t touching) Write(p []byte) (int, error) {
	t.session.Touch()
	return t.to.Write(p)
}

func (k *Keeper) closeTunnels(which func(*tunnel) bool) *ClosedTunnels {
	result := &ClosedTunnels{}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.tunnels = slices.DeleteFunc(k.tunnels, func(t *tunnel) bool {
		if !which(t) {
			return false
		}
		t.close()
		result.Closed.Closed = true
		result.Dropped += t.Dropped
		result.LastDrop = cmp.Or(t.LastDrop, result.LastDrop)
		return true
	})
	return result
}

// CloseTunnel closes the tunnel on a port, or all for port 0.
var CloseTunnel = step("close_tunnel", wire.Control, func(k *Keeper, _ *tool.Call, _ Access, port *int) (*ClosedTunnels, error) {
	return k.closeTunnels(func(t *tunnel) bool { return *port == 0 || t.Port == *port }), nil
})

// Page is a GET request.
type Page struct{ URL, Token string }

// Reply is its answer.
type Reply struct {
	Status int
	Body   []byte
}

// HTTP gets a page as the host would, through a channel that no other local user can reach.
var HTTP = onHost("http", wire.Read, func(_ *Keeper, c *tool.Call, conn *remote.Conn, page *Page) (*Reply, error) {
	dial := func(ctx context.Context, _, address string) (net.Conn, error) { return conn.Forward(ctx, address) }
	return page.Get(c, &http.Transport{DialContext: dial, DisableKeepAlives: true})
})

// Get follows no redirect, so that the token goes to one address only.
func (p Page) Get(ctx context.Context, transport http.RoundTripper) (*Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	if p.Token != "" {
		request.Header.Set("Authorization", "Bearer "+p.Token)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxFetch+1))
	if len(body) > maxFetch {
		return nil, errTooMuch
	}
	return &Reply{response.StatusCode, body}, err
}
