package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/coder/websocket"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// selfSigned serves a page over TLS, and records each path that is asked for. All such servers have the same
// certificate and host, so that only the port tells them apart.
func selfSigned(t *testing.T, html string) *site {
	s := &site{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.write(r.URL.Path)
		if r.URL.Path != "/socket" {
			writePage(w, html)
		} else if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
			_ = conn.Close(websocket.StatusNormalClosure, "")
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// reaching is a page that tries a fetch and a WebSocket to its own origin and to another, and then says Done.
func reaching(other string) string {
	return fmt.Sprintf(`<h1>Dev server</h1><script>(async () => {
		for (const origin of [location.origin, %q]) {
			await fetch(origin + '/data', {mode: 'no-cors'}).catch(() => {});
			await new Promise((closed) => new WebSocket(origin.replace('http', 'ws') + '/socket').onclose = closed);
		}
		document.body.append('Done');
	})()</script>`, other)
}

// staysOut opens a server that is not trusted, and tries the ways past Chromium's warning.
func (u *user) staysOut(s *site) {
	u.t.Helper()
	r := u.want("failed/unreachable", "open", "url", s.url)
	u.has(r.Error.Message, "certificate of "+s.url, "ERR_CERT_AUTHORITY_INVALID")
	u.has(r.Error.Hint, `trust ["`+s.url+`"]`)
	u.lacks(u.must("snapshot").Text, "Advanced", "private")
	u.do("type", "text", "thisisunsafe")
	u.equal(s.lines(), "[]")
}

func TestAPersonTrustsOneOrigin(t *testing.T) {
	stranger := selfSigned(t, ``)
	dev, named := selfSigned(t, reaching(stranger.url)), selfSigned(t, `<h1>Named</h1>`)
	u := newUser(t, "SYL_BROWSER_TRUST="+named.url).with("--caller", "mcp")
	u.Handle("/redirect", http.RedirectHandler(dev.url, http.StatusFound))
	u.visit(`<a href=` + dev.url + `>Link</a> <a href=/redirect>Redirect</a> <a href=` + dev.url + ` target=_blank>Popup</a>
		<form method=post action=` + dev.url + `><button>Post</button></form>`)
	for _, control := range []string{"Link", "Redirect", "Popup", "Post"} {
		u.has(u.want("failed/unreachable", "click", "ref", u.ref(control)).Error.Hint, dev.url)
	}
	u.staysOut(dev)
	for _, entry := range []string{"https://*.test", "http://localhost", "*"} {
		u.refused("failed/invalid", "open", "url", dev.url, "trust", []string{entry})
	}
	for _, answer := range []string{"deny", "approve"} {
		u.stream.Send(request("open", "url", dev.url, "trust", []string{dev.url}, "until", "Done"))
		question := u.stream.Next()
		u.has(question.Get("text").Str, "any certificate of "+dev.url)
		u.stream.Send(fmt.Sprintf(`{"op":%q,"nonce":%q}`, answer, question.Get("nonce").Str))
		if r := u.stream.Result(); answer == "approve" {
			u.has(r.Text, "Dev server", "certificate of "+stranger.url)
		} else {
			u.equal(r.Outcome(), "failed/denied")
			u.staysOut(dev)
		}
	}
	u.equal(dev.lines(), "[/ /data /socket]")
	u.must("open", "url", dev.url, "trust", []string{dev.url}, "until", "Done") // with no second question
	u.staysOut(stranger)
	u.want("failed/unreachable", "open", "url", strings.Replace(dev.url, "127.0.0.1", "localhost", 1))
	u.has(u.must("open", "url", named.url, "trust", []string{named.url}).Text, "Named")
}

func TestEdgesInTheUsersOwnBrowser(t *testing.T) {
	u, stranger, login := newUser(t, "SYL_ALLOW_REAL=1"), selfSigned(t, ``), guarded(t, "Basic")
	dev := selfSigned(t, reaching(stranger.url))
	port, theirs := u.ownBrowser()
	if _, err := devtools.Call(t.Context(), theirs, target.CreateTarget, target.CreateTargetParams{URL: stranger.url}); err != nil {
		t.Fatal(err)
	}
	u.must("open", "url", dev.url, "cdp", port, "trust", []string{dev.url}, "until", "Done")
	u.equal(dev.lines(), "[/ /data /socket]")
	var warned int64
	u.Eventually("their tab shows the warning", func() bool {
		warned = u.must("tabs").Get(`tabs.#(title=="Privacy error").tab`).Int()
		return warned != 0
	})
	u.want("failed/denied", "tab", "tab", warned)
	u.staysOut(stranger)

	u.has(u.must("open", "url", login.url, "user", "tester", "password", canary).Text, "Inside")
	u.serveFiles()
	u.visit(`<a href=/files/invoice.pdf target=_blank>Invoice</a>`)
	u.must("download", "ref", u.ref("Invoice"), "path", "theirs.pdf")
	u.equal(u.Read("theirs.pdf"), shownFiles["invoice.pdf"])
	u.recorded("GET invoice.pdf")
}
