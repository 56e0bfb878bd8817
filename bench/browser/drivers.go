package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/syl-tools/syl/bench/internal/measure"
)

// driver is how one contender is started, and what it calls its tools.
type driver struct {
	name string
	argv []string
	// open takes a url. With opensShown it returns the snapshot, which is otherwise a second call.
	open       string
	opensShown bool
	snapshot   string
	// click's arguments have a place for the ref that refOfSave finds in a snapshot.
	click, clickArgs string
	refOfSave        *regexp.Regexp
	// close ends a browser that would outlive its server.
	close string
}

// chromium is what every contender starts, so that all have the same browser and none leaves loopback.
const chromium = `#!/bin/sh
[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"
exec chromium --disable-background-networking '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1' "$@"
`

// prepare returns syl, agent-browser, Playwright MCP and the DevTools MCP, with their update checks and statistics off.
func prepare(b *measure.Bench) ([]driver, error) {
	peers, browser, native := filepath.Join(b.Root, "bench/browser/peers/node_modules"), b.Dir+"/chromium.sh", b.Dir+"/agent-browser"
	// The package's install script, which is not run, is what would make its binary executable.
	binary, err := os.ReadFile(peers + "/agent-browser/bin/agent-browser-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	err = errors.Join(err, os.WriteFile(native, binary, 0o700), os.WriteFile(browser, []byte(chromium), 0o700), os.Mkdir(b.Dir+"/home", 0o700), os.Chdir(b.Dir+"/home"))
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "no_proxy"} {
		err = errors.Join(err, os.Unsetenv(name), os.Unsetenv(strings.ToUpper(name)))
	}
	for name, value := range map[string]string{
		"HOME": b.Dir + "/home", "TMPDIR": b.Dir, "SYL_BROWSER": browser, "SYL_MCP_PROFILE": "browser",
		"AGENT_BROWSER_EXECUTABLE_PATH": browser, "AGENT_BROWSER_SOCKET_DIR": b.Dir, "AGENT_BROWSER_NO_VERSION_CHECK": "1", "AGENT_BROWSER_IDLE_TIMEOUT_MS": "120000",
		"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1", "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	withRef := regexp.MustCompile(`button "Save" \[(?:ref=)?(\w+)`)
	return []driver{{
		name: "syl", argv: []string{"syl-mcp"}, open: "browser_open", opensShown: true, snapshot: "browser_snapshot",
		click: "browser_click", clickArgs: `{"ref":%q}`, refOfSave: withRef,
	}, {
		name: "agent-browser", argv: []string{native, "mcp"}, open: "agent_browser_open", snapshot: "agent_browser_snapshot",
		click: "agent_browser_click", clickArgs: `{"selector":"@%s"}`, refOfSave: withRef, close: "agent_browser_close",
	}, {
		name: "Playwright MCP", argv: []string{peers + "/.bin/playwright-mcp", "--headless", "--isolated", "--executable-path", browser},
		open: "browser_navigate", snapshot: "browser_snapshot", click: "browser_click", clickArgs: `{"target":%q}`, refOfSave: withRef,
	}, {
		name: "DevTools MCP", argv: []string{peers + "/.bin/chrome-devtools-mcp", "--headless", "--isolated", "--no-performance-crux", "--no-page-id-routing", "--executablePath", browser},
		open: "navigate_page", snapshot: "take_snapshot", click: "click", clickArgs: `{"uid":%q}`, refOfSave: regexp.MustCompile(`uid=(\w+) button "Save"`),
	}}, err
}

// running is a driver with its browser.
type running struct {
	driver
	*server
	// save is the ref of the form's button.
	save string
}

// start goes from nothing to a snapshot of the form.
func (d driver) start(form string) (*running, error) {
	s, err := connect(d.argv)
	if err != nil {
		return nil, err
	}
	r := &running{driver: d, server: s}
	text, err := r.visit(form)
	if err == nil && !d.opensShown {
		text, err = r.call(d.snapshot, "{}")
	}
	if match := d.refOfSave.FindStringSubmatch(text); err == nil && match != nil {
		r.save = match[1]
		return r, nil
	}
	return nil, errors.Join(fmt.Errorf("%s did not show the form: %s", d.name, text), err, r.stop())
}

func (r *running) visit(url string) (string, error) {
	return r.call(r.open, fmt.Sprintf(`{"url":%q}`, url))
}

func (r *running) clickSave() (string, error) {
	return r.call(r.click, fmt.Sprintf(r.clickArgs, r.save))
}

func (r *running) stop() (err error) {
	if r.close != "" {
		_, err = r.call(r.close, "{}")
	}
	return errors.Join(err, r.Close())
}
