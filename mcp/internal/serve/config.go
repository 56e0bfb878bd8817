package serve

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// entry starts this server, in the form that the JSON clients share.
type entry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Env     map[string]string `json:"env"`
}

// longCall is how long clients that allow it are told to wait for a call, in seconds.
const longCall = 600

// printConfig prints a client's entry on stdout, and where it goes on stderr. The command is a whole
// path, since a client that was started from a menu has not the shell's PATH.
func printConfig(name, host, profile string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	server, key, where := entry{Command: self, Env: map[string]string{"SYL_MCP_PROFILE": profile}}, "mcpServers", ""
	switch strings.ToLower(host) {
	case "claude":
		where = ".mcp.json in the project"
	case "gemini":
		where = "~/.gemini/settings.json"
	case "cursor":
		where = "~/.cursor/mcp.json"
	case "vscode":
		server.Type, key, where = "stdio", "servers", ".vscode/mcp.json"
	case "codex":
		command, _ := json.Marshal(self) // a JSON string is a TOML one
		fmt.Fprintln(os.Stderr, "Add this to ~/.codex/config.toml:")
		_, err = fmt.Printf("[mcp_servers.%s]\ncommand = %s\nenv = { SYL_MCP_PROFILE = %q }\nenv_vars = [\"SSH_AUTH_SOCK\"]\ntool_timeout_sec = %d\n", name, command, profile, longCall)
		return err
	default:
		return fmt.Errorf("--print-config takes claude, codex, gemini, cursor or vscode, not %q", host)
	}
	fmt.Fprintf(os.Stderr, "Merge this into %s:\n", where)
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(map[string]map[string]entry{key: {name: server}})
}
