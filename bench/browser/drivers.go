package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"

	"github.com/syl-tools/syl/bench/internal/browsers"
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

// prepare returns syl, agent-browser, Playwright MCP and the DevTools MCP, with their update checks and statistics off.
func prepare(b *measure.Bench) ([]driver, error) {
	setup, err := browsers.Prepare(b)
	if err != nil {
		return nil, err
	}
	peers, browser, native := setup.Peers, setup.Chromium, b.Dir+"/agent-browser"
	// The package's install script, which is not run, is what would make its binary executable.
	binary, err := os.ReadFile(peers + "/agent-browser/bin/agent-browser-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	err = errors.Join(err, os.WriteFile(native, binary, 0o700))
	for name, value := range map[string]string{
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
		name: "Playwright MCP", argv: setup.PlaywrightMCP(),
		open: "browser_navigate", snapshot: "browser_snapshot", click: "browser_click", clickArgs: `{"target":%q}`, refOfSave: withRef,
	}, {
		name: "DevTools MCP", argv: []string{peers + "/.bin/chrome-devtools-mcp", "--headless", "--isolated", "--no-performance-crux", "--no-page-id-routing", "--executablePath", browser},
		open: "navigate_page", snapshot: "take_snapshot", click: "click", clickArgs: `{"uid":%q}`, refOfSave: regexp.MustCompile(`uid=(\w+) button "Save"`),
	}}, err
}

// running is a driver with its browser.
type running struct {
	driver
	*browsers.Server
	// save is the ref of the form's button.
	save string
}

// start goes from nothing to a snapshot of the form.
func (d driver) start(form string) (*running, error) {
	s, err := browsers.Connect(d.argv)
	if err != nil {
		return nil, err
	}
	r := &running{driver: d, Server: s}
	text, err := r.visit(form)
	if err == nil && !d.opensShown {
		text, err = r.Call(d.snapshot, "{}")
	}
	if match := d.refOfSave.FindStringSubmatch(text); err == nil && match != nil {
		r.save = match[1]
		return r, nil
	}
	return nil, errors.Join(fmt.Errorf("%s did not show the form: %s", d.name, text), err, r.stop())
}

func (r *running) visit(url string) (string, error) {
	return r.Call(r.open, fmt.Sprintf(`{"url":%q}`, url))
}

func (r *running) clickSave() (string, error) {
	return r.Call(r.click, fmt.Sprintf(r.clickArgs, r.save))
}

func (r *running) stop() (err error) {
	if r.close != "" {
		_, err = r.Call(r.close, "{}")
	}
	return errors.Join(err, r.Close())
}
