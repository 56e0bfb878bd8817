package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tooltest"
)

func TestEachPrintedEntryStartsTheServer(t *testing.T) {
	for host, key := range map[string]string{"claude": "mcpServers", "Gemini": "mcpServers", "cursor": "mcpServers", "vscode": "servers", "codex": ""} {
		b := tooltest.New(t)
		printed := b.Shell("SYL_MCP_PROFILE=terminal syl-mcp --print-config " + host).Stdout
		command, profile := gjson.Get(printed, key+".syl.command").Str, gjson.Get(printed, key+".syl.env.SYL_MCP_PROFILE").Str
		if key == "" {
			var codex struct {
				Servers map[string]struct {
					Command string
					Env     map[string]string
				} `toml:"mcp_servers"`
			}
			if err := toml.Unmarshal([]byte(printed), &codex); err != nil {
				t.Fatal(err)
			}
			command, profile = codex.Servers["syl"].Command, codex.Servers["syl"].Env["SYL_MCP_PROFILE"]
		}
		if !filepath.IsAbs(command) {
			t.Fatalf("%s:\n%s", host, printed)
		}
		b.Env = append(b.Env, "PATH=/usr/bin:/bin", "SYL_MCP_PROFILE="+profile)
		connect(t, b, command).call("status", "{}", "confirmed profile=terminal")
	}
	if r := tooltest.New(t).Run("syl-mcp", "--print-config", "emacs"); r.Exit != 64 || r.Stdout != "" {
		t.Errorf("exit %d: %s", r.Exit, r.Stdout)
	}
}

func TestTheInspectorAcceptsEveryProfile(t *testing.T) {
	inspector, _ := filepath.Abs("testdata/client/node_modules/@modelcontextprotocol/inspector-cli/build")
	for _, profile := range []string{"core", "full", "terminal", "browser", "visual", "ssh"} {
		t.Run(profile, func(t *testing.T) {
			t.Parallel()
			b := tooltest.New(t)
			b.Env = append(b.Env, "SYL_MCP_PROFILE="+profile)
			// It lists the tools, and checks the listing against the protocol's schema, before it calls one.
			// It finds its own package.json only from its own folder.
			r := b.Shell("cd '" + inspector + "' && node index.js syl-mcp --method tools/call --tool-name status")
			if r.Exit != 0 || !strings.HasPrefix(gjson.Get(r.Stdout, "content.0.text").Str, "confirmed profile="+profile) {
				t.Errorf("exit %d: %s%s", r.Exit, r.Stdout, r.Stderr)
			}
		})
	}
}
