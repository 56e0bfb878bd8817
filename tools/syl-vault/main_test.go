package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/vault"
)

func TestMain(m *testing.M) { tooltest.Main(m, "syl-vault", "syl-connect") }

func fill(b *tooltest.Box, name, origin string, hidden bool) string {
	v, err := vault.Load(b.StateDir, b.ConfigDir)
	var value string
	if err == nil {
		value, _, err = v.Fill("{{secret:"+name+"}}", vault.Place{Origin: origin, Hidden: hidden})
	}
	if err != nil {
		return err.Error()
	}
	return value
}

func TestASecretGoesOnlyWhereItIsBound(t *testing.T) {
	b := tooltest.New(t)
	b.Env = append(b.Env, "SYL_EVIDENCE=1")
	out := b.Shell(`printf '\357\273\277 canary \r\n' | syl-vault set Shop --origin HTTPS://Bücher.example:443/login --host '*.corp.example' --host localhost &&
		echo canary2 | syl-vault set user --origin http://plain.example:8080 --any-field && syl-vault list`)
	stored := b.Read(b.StateDir + "/vault/vault.json")
	if out.Get("secrets.#").Int() != 2 || strings.Contains(out.Stdout+out.Stderr+b.Ledger()+stored, "canary") {
		t.Fatalf("%s%s%s", out.Stdout, out.Stderr, stored)
	}
	for origin, allowed := range map[string]bool{
		"https://xn--bcher-kva.example": true, "https://a.b.corp.example:8443": true, "http://localhost:3000": true,
		"http://xn--bcher-kva.example": false, "https://xn--bcher-kva.example:444": false, "http://a.corp.example": false,
		"https://corp.example": false, "https://evilcorp.example": false, "https://a.corp.example.evil.example": false, "null": false, "": false,
	} {
		if got := fill(b, "shop", origin, true); (got == " canary ") != allowed {
			t.Errorf("%s: %s", origin, got)
		}
	}
	if got := fill(b, "shop", "http://localhost", false); !strings.Contains(got, "only in password fields") || fill(b, "user", "http://plain.example:8080", false) != "canary2" {
		t.Error(got)
	}
	b.Write(b.StateDir+"/vault/vault.json", strings.Replace(stored, "localhost", "evil.example", 1))
	if got := fill(b, "shop", "https://evil.example", true); !strings.Contains(got, "is bound to") {
		t.Errorf("with its binding edited: %s", got)
	}
	b.Want("failed/denied", "syl-vault", "--caller", "agent", "remove", "shop")
	b.Must("syl-vault", "remove", "shop")
	b.Want("failed/not_found", "syl-vault", "remove", "shop")
}

func TestBadInputLosesNothing(t *testing.T) {
	b := tooltest.New(t)
	if r := b.Shell("for n in $(seq 20); do echo value$n | syl-vault set s$n --host a.example & done; wait; syl-vault list"); r.Get("secrets.#").Int() != 20 {
		t.Fatalf("%s", r.Stdout)
	}
	for _, line := range []string{
		"echo value | syl-vault set s1", "echo value | syl-vault set s1 value --host a.example", "echo value | syl-vault set s1 --origin a.example",
		"echo value | syl-vault set s1 --host '*.com'", "echo value | syl-vault set 's 1' --host a.example", "echo | syl-vault set s1 --host a.example",
		"yes | syl-vault set s1 --host a.example", "echo value | syl-vault set s1 --host a.example --key keyring",
		"chmod 644 $SYL_CONFIG_DIR/vault.key; echo value | syl-vault set s1 --host a.example; chmod 600 $SYL_CONFIG_DIR/vault.key",
	} {
		if r := b.Shell(line); r.State != "failed" || fill(b, "s1", "https://a.example", true) != "value1" {
			t.Errorf("%s: %s", line, r.Line)
		}
	}
}

func TestTheTerminalDoesNotShowTheValue(t *testing.T) {
	b := tooltest.New(t)
	cmd := b.Command("syl-vault", "set", "typed", "--host", "a.example")
	tty, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer tty.Close()
	_, _ = io.ReadFull(tty, make([]byte, len("Value of typed: ")))
	_, _ = tty.WriteString("canary\n")
	shown, _ := io.ReadAll(tty)
	if err := cmd.Wait(); err != nil || strings.Contains(string(shown), "canary") || fill(b, "typed", "https://a.example", true) != "canary" {
		t.Errorf("%v: %s", err, shown)
	}
}

func TestTheKeyCanLiveInTheKeyring(t *testing.T) {
	b := tooltest.New(t)
	got := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got <- r.Header.Get("X-Key") }))
	defer server.Close()
	b.Write(b.ConfigDir+"/connectors/a.toml", "url = '"+server.URL+"'\nheaders.X-Key = '{{secret:key}}'\ncall.get.path = '/'")
	b.Write("session", `#!/bin/sh
echo password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
trap "kill $!" EXIT
until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets >/dev/null 2>&1; do sleep 0.02; done
echo canary | syl-vault set key --host 127.0.0.1 --key keyring && syl-connect a-get
`)
	b.Env = append(b.Env, "XDG_RUNTIME_DIR="+b.Dir, "DBUS_SESSION_BUS_ADDRESS=unix:path="+b.Dir+"/none")
	b.Must("dbus-run-session", "./session")
	if _, err := os.Stat(b.ConfigDir + "/vault.key"); err == nil || <-got != "canary" {
		t.Error("the key is in a file, or the secret did not arrive")
	}
	b.Want("failed/unavailable", "syl-connect", "a-get")
}

// The files in testdata/v1 are of format 1, which every later version must open.
func TestFormatOneOpens(t *testing.T) {
	b := tooltest.New(t)
	b.Write(b.StateDir+"/vault/vault.json", string(must(os.ReadFile("testdata/v1/vault.json"))))
	if err := os.WriteFile(b.ConfigDir+"/vault.key", must(os.ReadFile("testdata/v1/vault.key")), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := fill(b, "shop", "https://shop.example", true); got != "not a real secret" || b.Must("syl-vault", "list").Get(`secrets.#(name=="shop").origins.0`).Str != "https://shop.example" {
		t.Error(got)
	}
	if got := fill(b, "api", "https://eu.shop.example", false); got != "nor is this" {
		t.Error(got)
	}
	tooltest.Fixture[vault.Vault](t, "testdata/v1/vault.json")
}

func TestALaterFormatIsRefusedAndKept(t *testing.T) {
	b := tooltest.New(t)
	const later = `{"v":2,"secrets":{}}`
	file := b.Write(b.StateDir+"/vault/vault.json", later)
	if r := b.Shell("echo canary | syl-vault set shop --host localhost --key file"); !strings.Contains(r.Line, "is of format 2") || b.Read(file) != later {
		t.Error(r.Line)
	}
}

func must(data []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return data
}
