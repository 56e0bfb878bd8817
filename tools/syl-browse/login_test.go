package main

import (
	"crypto/md5" //nolint:gosec // Digest authentication is made of it
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

// guarded is a site that wants the user tester and the canary, but for /rec and its numbered pages. It records
// each login that it is sent.
func guarded(t *testing.T, scheme string) *site {
	s := newSite(t)
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		sent := r.Header.Get("Authorization")
		if !isTester(r) {
			if sent != "" {
				s.write("wrong " + r.URL.Path)
			}
			w.Header().Add("WWW-Authenticate", `Bearer realm="other"`)
			w.Header().Add("WWW-Authenticate", scheme+` realm="staging", nonce="n1", qop="auth"`)
			http.Error(w, "Sign in first", http.StatusUnauthorized)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		s.write("right " + r.URL.Path)
		if r.URL.Path == "/headers.json" {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(r.Header)
			return
		}
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		writePage(w, `<h1>Inside</h1><button onclick="fetch('/orders', {method: 'POST'})">Load</button><a href=/next>Next</a><p>`+sent+`</p>`+r.FormValue("html"))
	})
	return s
}

func isTester(r *http.Request) bool {
	if user, password, ok := r.BasicAuth(); ok {
		return user == "tester" && password == canary
	}
	field := map[string]string{}
	for _, pair := range regexp.MustCompile(`(\w+)="?([^",]*)`).FindAllStringSubmatch(r.Header.Get("Authorization"), -1) {
		field[pair[1]] = pair[2]
	}
	hash := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) } //nolint:gosec // as above
	return field["response"] == hash(hash("tester", "staging", canary), "n1", field["nc"], field["cnonce"], "auth", hash(r.Method, field["uri"]))
}

func withLogin(address, password string) string {
	return strings.Replace(address, "://", "://tester:"+password+"@", 1)
}

func TestHTTPAuthentication(t *testing.T) {
	u := newUser(t, "SYL_EVIDENCE=1")
	asks := func(s *site, scheme string) string {
		return s.url + ` asks for a login (HTTP ` + scheme + `, realm "staging"): open it with user and password`
	}
	for _, scheme := range []string{"Basic", "Digest"} {
		s := guarded(t, scheme)
		u.on(scheme, `<a href=`+s.url+`/linked>Staging</a>`, func(u *user) {
			u.has(u.click("Staging").Text, asks(s, scheme))
			bare := u.must("open", "url", s.url)
			u.has(bare.Text, asks(s, scheme))
			u.equal(bare.Get("status"), 401)

			wrong := u.want("failed/login_refused", "open", "url", s.url, "user", "tester", "password", "not-the-word")
			u.has(wrong.Error.Message, s.url, `realm "staging"`)
			u.want("failed/login_refused", "reload")
			u.equal(s.lines(), "[wrong /]")

			opened := u.must("open", "url", withLogin(s.url, url.PathEscape(canary)))
			u.has(opened.Text, "Inside")
			u.equal(opened.Get("url"), s.url+"/")
			u.keptIn(opened.Line, u.click("Load").Line, u.click("Next").Line, u.must("logs", "kind", "network").Line, u.must("tabs").Line)
			u.must("open", "url", s.url+"/again", "user", "tester", "password", canary)
			u.refused("failed/busy", "open", "url", s.url, "user", "admin", "password", "another-word")
			u.equal(s.lines(), "[wrong / right / right /orders right /next right /again]")
		})
	}
	u.on("a script's request to a third origin is challenged", ``, func(u *user) {
		s := guarded(u.t, "Basic")
		u.must("open", "url", s.url+s.page(`<button onclick="fetch('/save', {method: 'POST'}).then((r) => rec(r.status))">Save</button>`))
		u.has(u.click("Save").Text, asks(s, "Basic"))
		u.equal(s.lines(), "[401]")
	})
	u.on("no other origin gets it", ``, func(u *user) {
		s, stranger := guarded(u.t, "Basic"), guarded(u.t, "Basic")
		parts := fmt.Sprintf(`<iframe src=%[1]s/frame></iframe><iframe src=%[2]s/frame></iframe><img src=%[1]s/image><script src=%[1]s/script></script>
			<script>fetch('%[1]s/fetch', {mode: 'no-cors', credentials: 'include'}).finally(() => document.body.append('Fetched'))</script>`, stranger.url, s.other)
		u.must("open", "url", s.url+"/?html="+url.QueryEscape(parts), "user", "tester", "password", canary, "until", "Fetched")
		u.has(u.must("open", "url", s.url+"/?to="+stranger.url+"/redirected").Text, asks(stranger, "Basic"))
		u.has(strings.Join(stranger.requests(), " "), "/frame", "/image", "/script", "/fetch", "/redirected")
		u.equal(stranger.lines(), "[]")
		u.equal(s.lines(), "[right / right /]")
	})
	u.on("a large upload", ``, func(u *user) {
		s := guarded(u.t, "Basic")
		form := `<input type=file aria-label=File onchange="fetch('/put', {method: 'PUT', body: files[0]}).then((r) => this.after('Got ' + r.status))">`
		u.must("open", "url", s.url+"/?html="+url.QueryEscape(form), "user", "tester", "password", canary)
		u.must("upload", "ref", u.ref("File"), "files", []string{u.Write("large", strings.Repeat("x", 64<<20))}, "until", "Got 200")
		u.equal(s.lines(), "[right / right /put]")
	})
	u.on("a login is given ahead of the click that needs it", ``, func(u *user) {
		s := guarded(u.t, "Digest")
		u.must("open", "url", s.url+s.page(`<a href=/popup target=_blank>Staging</a>`), "user", "tester", "password", canary)
		u.has(u.click("Staging").Text, "Inside")
		u.equal(s.lines(), "[right /popup]")
	})
	u.refused("failed/invalid", "open", "url", withLogin(u.url, "Orchard"), "user", "tester")
	u.refused("failed/denied", "open", "url", "tester:Orchard@localhost")
	u.refused("failed/invalid", "open", "url", "about:blank", "password", canary)
	u.keptIn(u.Ledger())
	u.lacks(u.Ledger(), "not-the-word", "another-word")
}

func TestAModelLogsInWithTheVault(t *testing.T) {
	u, s, stranger := newUser(t, "SYL_BROWSER_EVAL=1"), guarded(t, "Basic"), guarded(t, "Basic")
	u.Shell("echo '" + canary + "' | syl-vault set shop --origin " + s.url)
	// A rule about origins has every request held twice over, by the browser and by the tab.
	u.policy("[[rule]]\ndecision = \"deny\"\norigin = \"https://denied.test\"")
	u = u.with("--caller", "mcp")
	u.must("open", "url", s.url+s.page(`<button onclick="fetch('/early')">Early</button>`))
	u.must("open", "url", s.url+s.page(``), "new_tab", true, "user", "tester", "password", shop)
	u.must("tab", "tab", 1)
	u.click("Early")
	for _, address := range []string{stranger.url, s.other} {
		u.has(u.refused("failed/denied", "open", "url", address, "user", "tester", "password", shop).Error.Message, "is bound to")
	}
	opened := u.must("open", "url", withLogin(s.url, shop))
	u.has(opened.Text, "Inside")
	u.lacks(opened.Line, base64.StdEncoding.EncodeToString([]byte("tester:" + canary))[12:28])
	u.keptIn(opened.Line, u.click("Load").Line, u.must("read").Line, u.Ledger())
	u.refused("failed/denied", "eval", "script", "document.body.innerText.length")
	u.equal(s.lines(), "[right /early right / right /orders]")
	u.equal(stranger.requests(), "[]")
	u.keptIn(u.must("open", "url", s.url+"/headers.json").Line)
	u.want("failed/denied", "download", "path", "headers.json")
	u.equal(u.Read("headers.json"), "")
}
