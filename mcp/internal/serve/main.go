// Package serve is syl's MCP server. Its tools are built wholly from what syl's tools describe.
package serve

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// workers is the most that mcp-go allows. Its default of five would fill with long waits.
const workers = 100

var profiles = []string{"core", "full", "terminal", "browser", "visual", "ssh"}

const usage = `Usage: %[1]s [--print-config claude|codex|gemini|opencode|cursor|vscode]

Offers syl's tools to an MCP client on stdin and stdout. --print-config prints the entry for a client's config.
%[2]s

Examples:
  %[1]s --print-config claude
  %[1]s --print-config codex >>~/.codex/config.toml
`

func help(name, fixedProfile string) string {
	if fixedProfile != "" {
		return fmt.Sprintf(usage, name, "The tools are those of syl-mcp's profile "+fixedProfile+".")
	}
	return fmt.Sprintf(usage, name, "SYL_MCP_PROFILE chooses the tools: core (the default), full, terminal, browser, visual or ssh.")
}

// Main serves until the client hangs up or a signal comes, and exits. A fixed profile overrides SYL_MCP_PROFILE.
func Main(name, fixedProfile string) {
	flag, host, _ := strings.Cut(strings.Replace(strings.Join(os.Args[1:], " "), "=", " ", 1), " ")
	switch flag {
	case "", "--print-config":
	case "--version":
		fmt.Println(name, tool.Version)
		return
	case "--describe":
		fmt.Printf(`{"v":1,"tool":%q,"summary":"syl's tools for an MCP client","ops":[]}`+"\n", strings.TrimPrefix(name, "syl-"))
		return
	case "--help", "-h":
		fmt.Print(help(name, fixedProfile))
		return
	default:
		fmt.Fprint(os.Stderr, help(name, fixedProfile))
		os.Exit(wire.ExitUsage)
	}
	profile := strings.ToLower(strings.TrimSpace(cmp.Or(fixedProfile, tool.Setting("SYL_MCP_PROFILE"), "core")))
	if !slices.Contains(profiles, profile) {
		fmt.Fprintf(os.Stderr, "%s: %s is %q, not one of %s\n", name, tool.LocateSetting("SYL_MCP_PROFILE"), profile, strings.Join(profiles, ", "))
		os.Exit(wire.ExitUsage)
	}
	if flag != "" {
		if err := printConfig(strings.TrimSuffix(name, "-mcp"), host, profile); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
			os.Exit(wire.ExitUsage)
		}
		return
	}
	if in, err := os.Stdin.Stat(); err == nil && in.Mode()&os.ModeCharDevice != 0 {
		fmt.Fprintf(os.Stderr, "%s: waiting for an MCP client on stdin; --help says how to set one up\n", name)
	}
	if err := run(name, profile); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", name, tool.LocateSetting(err.Error()))
		os.Exit(wire.ExitFailed)
	}
}

func run(name, profile string) error {
	ctx := tool.WhileRead(tool.UntilSignal())
	tools, err := client.Open(ctx, client.Options{Caller: "mcp", Env: gates()})
	if err != nil {
		return err
	}
	s := &service{life: ctx, client: tools, profile: profile, parked: map[string]*job{}, last: map[string]chan struct{}{}}
	s.intake = &intake{in: bufio.NewReader(os.Stdin), admitted: make(chan struct{}, 1)}
	stdio := server.NewStdioServer(s.build(name))
	server.WithWorkerPoolSize(workers)(stdio)
	err = stdio.Listen(ctx, s.intake, os.Stdout)
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, tools.Close())
}

// gates come from the SYL_MCP_ variables alone: a gate that is open in the shell which happened to start
// the client was not opened for its model.
func gates() (env []string) {
	for _, gate := range []string{"REAL", "VM", "GUEST_EXEC", "NO_INPUT_MONITOR"} {
		if os.Getenv("SYL_MCP_ALLOW_"+gate) == "1" {
			env = append(env, "SYL_ALLOW_"+gate+"=1")
		}
	}
	return env
}
