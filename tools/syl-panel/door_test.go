package main

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tooltest"
)

func (s *scene) get(address string, header ...string) (status int, body, policy string) {
	s.t.Helper()
	request, _ := http.NewRequest(http.MethodGet, address, nil)
	if strings.HasSuffix(address, "socket") {
		header = append(header, "Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==")
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	var data []byte
	if response.StatusCode != http.StatusSwitchingProtocols {
		data, _ = io.ReadAll(response.Body)
	}
	return response.StatusCode, string(data), response.Header.Get("Content-Security-Policy")
}

func TestEveryRouteNeedsTheTokenAndItsOwnOrigin(t *testing.T) {
	s := newScene(t).start()
	s.Write(s.StateDir+"/evidence/run/a.png", "picture")
	s.Write(s.StateDir+"/outside.png", "private")
	origin := s.url[:strings.LastIndex(strings.TrimSuffix(s.url, "/"), "/")]
	for _, route := range []string{"", "main.js", "timeline.css", "xterm/xterm.mjs", "evidence/run/a.png", "socket"} {
		if status, _, policy := s.get(s.url+route, "Origin", origin); status > http.StatusOK || !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%q: status %d, with the policy %q", route, status, policy)
		}
		for _, refused := range [][]string{
			{origin + "/" + route, "Origin", origin}, {origin + "//" + route, "Origin", origin},
			{s.url[:len(s.url)-2] + "/" + route, "Origin", origin}, {s.url[:len(s.url)-1] + "x/" + route, "Origin", origin},
			{s.url + route, "Origin", "http://127.0.0.1:1"}, {s.url + route, "Origin", "null"},
			{s.url + route, "Host", "rebound.example", "Origin", "http://rebound.example"}, {s.url + route, "Host", "localhost.example"},
			{s.url + route, "Sec-Fetch-Site", "same-site"}, {s.url + route, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"},
		} {
			if status, body, _ := s.get(refused[0], refused[1:]...); status != http.StatusForbidden || body != "" {
				t.Errorf("%q: status %d, %.40q", refused, status, body)
			}
		}
	}
	for _, route := range []string{"socket", "evidence/../outside.png", "evidence/run/%2e%2e/%2e%2e/outside.png", "../door.go", "index.html"} {
		if status, body, _ := s.get(s.url + route); status < http.StatusBadRequest || body != "" {
			t.Errorf("%q: status %d, %.40q", route, status, body)
		}
	}

	// A page of another origin gets nothing even with the token, but a link on it leads to the panel.
	p := s.visit(newSite(t, `<a href="`+s.url+`">Panel</a>`).URL)
	got := p.eval(`const at = ` + tooltest.Quote(s.url) + `; Promise.allSettled([
		fetch(at), fetch(at + "main.js", {mode: "no-cors"}), import(at + "link.js"),
		new Promise((onopen, onerror) => Object.assign(new WebSocket(at.replace("http", "ws") + "socket"), {onopen, onerror})),
	]).then(all => JSON.stringify(all.map(one => one.status)))`)
	if gjson.Get(got, `#(=="rejected")#|#`).Int() != 4 {
		t.Error(got)
	}
	p.do(`"op":"click","ref":%q`, p.ref("link", "Panel"))
	p.sees("No session is open")
}
