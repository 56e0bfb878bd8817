package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/shell"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// exitBlock is the one failure after which a host does not run the command.
const exitBlock = 2

type decision string

const (
	abstain decision = ""
	allow   decision = "allow"
	ask     decision = "ask"
	deny    decision = "deny"
)

// host is how one coding agent talks to its pre-exec hooks.
type host struct {
	// event and tool pick out its shell commands. Without a tool, the command is at the top level.
	event, tool string
	// allows and asks say which answers it takes, besides deny.
	allows, asks bool
	// answer is a format that takes the decision and the reason, as JSON.
	answer string
}

func findHost(name string) (host, error) {
	const preToolUse = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":%q,"permissionDecisionReason":%s}}`
	// On Windows these hosts run PowerShell, of which nothing is proven.
	posix := runtime.GOOS != "windows"
	switch strings.ToLower(name) {
	case "claude":
		return host{"PreToolUse", "Bash", true, true, preToolUse}, nil
	case "codex":
		return host{"PreToolUse", "Bash", false, false, preToolUse}, nil
	case "gemini":
		return host{"BeforeTool", "run_shell_command", posix, false, `{"decision":%q,"reason":%s}`}, nil
	case "cursor":
		return host{"beforeShellExecution", "", posix, true, `{"permission":%q,"user_message":%[2]s,"agent_message":%[2]s}`}, nil
	}
	return host{}, fmt.Errorf("--hook is claude, codex, gemini or cursor, not %.40q", name)
}

// hookMain needs no recover: a Go program that panics exits 2 as well.
func hookMain(args []string) int {
	if err := hook(args); err != nil {
		fmt.Fprintln(os.Stderr, "syl-classify blocked this, as it cannot judge it:", wire.Printable(err.Error()))
		return exitBlock
	}
	return 0
}

func hook(args []string) error {
	name, strict := "", false
	trust, err := parseFlags(args, func(flags *flag.FlagSet) {
		flags.StringVar(&name, "hook", "", "")
		flags.BoolVar(&strict, "strict", false, "")
	})
	if err != nil {
		return err
	}
	h, err := findHost(name)
	if err != nil {
		return err
	}
	event, err := readEvent()
	if err != nil {
		return err
	}
	if ours, err := h.runsShell(event); !ours {
		return err
	}
	input := event
	if h.tool != "" {
		input = member(event, "tool_input")
	}
	command := member(input, "command")
	if command.Type != gjson.String {
		return fmt.Errorf("the event has no command where %s puts it", name)
	}
	dir := member(input, "dir_path").Str
	if !path.IsAbs(dir) {
		dir = path.Join(member(event, "cwd").Str, dir)
	}
	v := shell.Classify(command.Str, shell.Options{Trust: trust, Dir: dir})
	if v.Err != nil {
		return v.Err
	}
	if d := h.decide(v, strict); d != abstain {
		_, err = fmt.Printf(h.answer+"\n", d, gjson.AppendJSONString(nil, explain(v)))
	}
	return err
}

func readEvent() (gjson.Result, error) {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, wire.MaxLine+1))
	switch text := bytes.TrimPrefix(data, []byte("\ufeff")); {
	case err != nil:
	case len(data) > wire.MaxLine:
		err = errors.New("the event is over 16 MiB")
	case !json.Valid(text) || !gjson.ParseBytes(text).IsObject():
		err = errors.New("stdin is not one JSON object")
	default:
		return gjson.ParseBytes(text), nil
	}
	return gjson.Result{}, err
}

// member reads an object as the hosts do: by the exact name, the last one winning.
func member(object gjson.Result, name string) (found gjson.Result) {
	object.ForEach(func(key, value gjson.Result) bool {
		if key.Str == name {
			found = value
		}
		return true
	})
	return found
}

// runsShell tells the host's shell commands from its other events. A shell command in another host's
// format means a wrong --hook, which must not pass for a guard that works.
func (h host) runsShell(event gjson.Result) (bool, error) {
	name, tool := member(event, "hook_event_name").Str, member(event, "tool_name").Str
	sentBy := func(h host) bool { return (name == h.event || name == "") && tool == h.tool }
	if sentBy(h) {
		return true, nil
	}
	for _, other := range []string{"claude", "gemini", "cursor"} {
		if h, _ := findHost(other); sentBy(h) {
			return false, errors.New("the event is not in the format of the host that --hook names")
		}
	}
	if name == h.event && tool == "" {
		return false, errors.New("the event names no tool")
	}
	return false, nil
}

func (h host) decide(v shell.Verdict, strict bool) decision {
	needsPerson := v.Sensitive || (strict && v.Class != shell.ReadOnly)
	switch {
	case v.Class == shell.Destructive, needsPerson && !h.asks:
		return deny
	case needsPerson:
		return ask
	case v.Class == shell.ReadOnly && h.allows:
		return allow
	}
	return abstain
}

func explain(v shell.Verdict) string {
	text := "syl-classify: " + string(v.Class)
	reasons := v.Reasons()
	if len(reasons) == 0 {
		return text
	}
	if text += ": " + strings.Join(reasons, "; "); v.Safe != "" && len(v.Safe) < 1024 {
		text += ". This spelling is proven read-only: " + v.Safe
	}
	return wire.Printable(tool.Redact(text))
}
