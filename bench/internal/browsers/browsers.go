// Package browsers gives syl and its peers the same Chromium, and calls them as MCP servers.
package browsers

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/bench/internal/measure"
)

// launcher is what every contender starts, so that all have the same browser and none leaves loopback.
const launcher = `#!/bin/sh
[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"
exec chromium --disable-background-networking '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1' "$@"
`

// Setup says where the contenders' programs are.
type Setup struct {
	// Chromium is the program to give a contender as its browser, and Peers the node_modules that holds the peers.
	Chromium, Peers string
}

// Prepare moves this process to an empty home without proxies, and sets syl-mcp up to browse loopback.
func Prepare(b *measure.Bench) (Setup, error) {
	setup := Setup{Chromium: b.Dir + "/chromium.sh", Peers: filepath.Join(b.Root, "bench/browser/peers/node_modules")}
	home := b.Dir + "/home"
	err := errors.Join(os.WriteFile(setup.Chromium, []byte(launcher), 0o700), os.Mkdir(home, 0o700), os.Chdir(home))
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "no_proxy"} {
		err = errors.Join(err, os.Unsetenv(name), os.Unsetenv(strings.ToUpper(name)))
	}
	for name, value := range map[string]string{
		"HOME": home, "TMPDIR": b.Dir, "SYL_BROWSER": setup.Chromium, "SYL_BROWSER_PRIVATE": "localhost", "SYL_MCP_PROFILE": "browser",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return setup, err
}

// PlaywrightMCP returns the command line of that server.
func (s Setup) PlaywrightMCP() []string {
	return []string{s.Peers + "/.bin/playwright-mcp", "--headless", "--isolated", "--executable-path", s.Chromium}
}
