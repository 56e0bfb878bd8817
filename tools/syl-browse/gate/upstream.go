package gate

import (
	"bufio"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"

	"github.com/syl-tools/syl/tools/internal/tunnel"
)

// upstream is the way to one address through the user's proxies, either of which may be nil.
type upstream struct {
	secure, plain *url.URL
	address       string
	direct        func(context.Context) (net.Conn, error)
}

func (u *upstream) tunnel(ctx context.Context, via *url.URL) (net.Conn, error) {
	if via == nil {
		return u.direct(ctx)
	}
	return tunnel.Through(ctx, via, u.address)
}

// byFirstByte returns a connection that chooses its way once the browser has spoken. Many proxies tunnel
// only TLS, and want plain HTTP as requests of their own.
func (u *upstream) byFirstByte() net.Conn {
	const tlsHandshake = 0x16
	theirs, ours := net.Pipe()
	go func() {
		near := peeked{ours, bufio.NewReader(ours)}
		first, err := near.reader.Peek(1)
		via := u.plain
		if err == nil && first[0] == tlsHandshake {
			via = u.secure
		} else if err == nil && via != nil {
			u.relay(near)
			return
		}
		var far net.Conn
		if err == nil {
			far, err = u.tunnel(context.Background(), via)
		}
		if err != nil {
			_ = near.Close()
			return
		}
		tunnel.Join(near, far)
	}()
	return pipeEnd{theirs}
}

// relay sends each request of a connection to the user's proxy, and never a second time.
func (u *upstream) relay(near net.Conn) {
	quiet := log.New(io.Discard, "", 0)
	server := &http.Server{ErrorLog: quiet, Handler: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme = "http"
			r.Out.URL.Host = u.address
			r.Out.URL.RawQuery = r.In.URL.RawQuery
		},
		Transport:     &http.Transport{Proxy: http.ProxyURL(u.plain), DisableCompression: true, DisableKeepAlives: true},
		FlushInterval: -1, ErrorLog: quiet,
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}}
	_ = server.Serve(&single{conn: near}) // it goes on serving the connection
}

// single is a listener that gives one connection.
type single struct{ conn net.Conn }

func (s *single) Accept() (conn net.Conn, err error) {
	conn, s.conn = s.conn, nil
	if conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (*single) Close() error   { return nil }
func (*single) Addr() net.Addr { return &net.TCPAddr{} }

type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func (p peeked) Read(into []byte) (int, error) { return p.reader.Read(into) }

// pipeEnd passes for a TCP connection with the SOCKS server.
type pipeEnd struct{ net.Conn }

func (pipeEnd) LocalAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }
func (p pipeEnd) CloseWrite() error { return p.Close() }
