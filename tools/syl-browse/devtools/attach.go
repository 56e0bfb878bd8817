package devtools

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"

	"github.com/syl-tools/syl/lib/wire"
)

// Endpoint returns the address of a debugging port, given as PORT, HOST:PORT or a URL. It must be on loopback.
func Endpoint(given string) (string, error) {
	if _, rest, ok := strings.Cut(given, "://"); ok {
		given, _, _ = strings.Cut(rest, "/")
	}
	host, port, err := net.SplitHostPort(given)
	if err != nil {
		host, port = "", given
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return "", wire.Errorf(wire.CodeInvalid, "a debugging port is given as PORT or HOST:PORT")
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return "", wire.Errorf(wire.CodeDenied, "a debugging port must be on loopback")
	}
	return net.JoinHostPort(host, port), nil
}

// Attach connects to a running browser. Whatever answers there cannot send it to another address.
func Attach(ctx context.Context, given string) (chromedp.Transport, error) {
	address, err := Endpoint(given)
	if err != nil {
		return nil, err
	}
	absent := wire.Errorf(wire.CodeUnavailable, "no browser answers at %s", address).WithHint("start it with --remote-debugging-port and a --user-data-dir")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/json/version", nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, absent
	}
	defer response.Body.Close()
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&version) != nil {
		return nil, absent
	}
	socket, err := url.Parse(version.Socket)
	if err != nil || socket.Path == "" {
		return nil, absent
	}
	return remote.DialContext(ctx, "ws://"+address+socket.EscapedPath())
}
