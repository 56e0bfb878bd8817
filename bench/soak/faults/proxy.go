package faults

import (
	"io"
	"net"
	"sync"
)

// proxy stands in front of one of the rig's servers, so that its connections can be cut.
type proxy struct {
	net.Listener

	mu     sync.Mutex
	target string
	down   bool
	// open maps each client's connection to the server's.
	open map[net.Conn]net.Conn
}

func newProxy(network, address string) (*proxy, error) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	p := &proxy{Listener: listener, open: map[net.Conn]net.Conn{}}
	go func() {
		for client, err := p.Accept(); err == nil; client, err = p.Accept() {
			go p.carry(client)
		}
	}()
	return p, nil
}

func (p *proxy) carry(client net.Conn) {
	defer client.Close()
	server := p.connect(client)
	if server == nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		p.drop(client)
	}()
	_, _ = io.Copy(client, server)
	p.drop(client)
}

func (p *proxy) connect(client net.Conn) net.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		return nil
	}
	server, err := net.Dial(p.Addr().Network(), p.target)
	if err != nil {
		return nil
	}
	p.open[client] = server
	return server
}

func (p *proxy) drop(client net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if server := p.open[client]; server != nil {
		_, _ = client.Close(), server.Close()
		delete(p.open, client)
	}
}

func (p *proxy) leadTo(target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
}

// cut ends every connection, and with stayDown each new one too until mend.
func (p *proxy) cut(stayDown bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = stayDown
	for client, server := range p.open {
		_, _ = client.Close(), server.Close()
	}
	clear(p.open)
}

func (p *proxy) mend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = false
}

func (p *proxy) connections() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.open)
}
