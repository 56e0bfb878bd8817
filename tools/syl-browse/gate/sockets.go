package gate

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/syl-tools/syl/tools/internal/tunnel"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

const socketWait = 30 * time.Second

// Sockets holds WebSockets to the origin policy. The debugger cannot stop one, so the browser is
// given this proxy for them, and for nothing else.
type Sockets struct {
	listener net.Listener
	admit    func(origin string) error
	gate     *Gate
}

// OpenSockets starts a proxy that connects the WebSockets which admit allows, through the gate.
func (g *Gate) OpenSockets(admit func(origin string) error) (*Sockets, error) {
	listener, err := tunnel.ListenOwn()
	if err != nil {
		return nil, err
	}
	s := &Sockets{listener, admit, g}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(conn)
		}
	}()
	return s, nil
}

// URL is the proxy as Chromium names it.
func (s *Sockets) URL() string { return "http://" + s.listener.Addr().String() }

// Close stops taking connections.
func (s *Sockets) Close() { _ = s.listener.Close() }

func (s *Sockets) serve(client net.Conn) {
	defer client.Close()
	_ = client.SetDeadline(time.Now().Add(socketWait))
	from := bufio.NewReader(client)
	request, err := http.ReadRequest(from)
	if err != nil || request.Method != http.MethodConnect {
		return
	}
	// CONNECT does not say whether TLS will follow, so the tunnel is granted and its first byte read
	// before anything is dialled.
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	const tlsHandshake = 0x16
	first, err := from.Peek(1)
	if err != nil {
		return
	}
	scheme := "http://"
	if first[0] == tlsHandshake {
		scheme = "https://"
	}
	if origin := network.Origin(scheme + request.Host); origin == "" || s.admit(origin) != nil {
		return
	}
	server, err := s.gate.Dial(context.Background(), request.Host)
	if err != nil {
		return
	}
	defer server.Close()
	_ = client.SetDeadline(time.Time{})
	go func() {
		_, _ = io.Copy(server, from)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
