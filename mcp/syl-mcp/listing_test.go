package main

import (
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
)

func TestProfilesKeepWithinWhatClientsAccept(t *testing.T) {
	for profile, has := range map[string]string{
		"": "call", "full": "tui_export_video", "Terminal": "tui_resize", "browser": "do_steps", "visual": "status", "ssh": "status",
	} {
		b := tooltest.New(t)
		b.Env = append(b.Env, "SYL_MCP_PROFILE="+profile)
		listing := connect(t, b, "syl-mcp").request("tools/list", "{}")
		tools := listing.Get("tools").Array()
		t.Logf("%q: %d tools, %d bytes", profile, len(tools), len(listing.Raw))
		if profile == "" && (len(tools) > 30 || len(listing.Raw) > 16000) || profile != "full" && len(tools) > 40 {
			t.Errorf("profile %q lists %d tools in %d bytes", profile, len(tools), len(listing.Raw))
		}
		if !listing.Get(`tools.#(name=="` + has + `")`).Exists() {
			t.Errorf("profile %q lacks %s", profile, has)
		}
		for _, tool := range tools {
			name, schema := tool.Get("name").Str, tool.Get("inputSchema")
			if len(name) > 48 || len(tool.Get("description").Str) > 2048 || !tool.Get("annotations.readOnlyHint").IsBool() ||
				schema.Get("type").Str != "object" || !schema.Get("properties").IsObject() {
				t.Errorf("%s", tool.Raw)
			}
			for _, unwelcome := range []string{`"$ref"`, `"oneOf"`, `"anyOf"`, `"type":[`} {
				if strings.Contains(schema.Raw, unwelcome) {
					t.Errorf("%s has %s", name, unwelcome)
				}
			}
			if name == "lease_resume" || name == "lease_run" || name == "ledger_prune" || strings.HasPrefix(name, "model") {
				t.Errorf("a model is offered %s", name)
			}
		}
	}
}

func TestAnnotationsAreTrue(t *testing.T) {
	b := tooltest.New(t)
	b.Env = append(b.Env, "SYL_MCP_PROFILE=terminal")
	listing := connect(t, b, "syl-mcp").request("tools/list", "{}")
	for name, want := range map[string][2]bool{
		"tui_capture": {true, false}, "tui_send": {false, true}, "tui_resize": {false, false}, "tui_close": {false, true}, "cli_run": {false, true},
	} {
		hints := listing.Get(`tools.#(name=="` + name + `").annotations`)
		if got := [2]bool{hints.Get("readOnlyHint").Bool(), hints.Get("destructiveHint").Bool()}; got != want {
			t.Errorf("%s: %s", name, hints.Raw)
		}
	}
}

func TestUnknownProfileFailsAtStart(t *testing.T) {
	b := tooltest.New(t)
	b.Env = append(b.Env, "SYL_MCP_PROFILE=everything")
	if r := b.Run("syl-mcp"); r.Exit != 64 || !strings.Contains(r.Stderr, "core, full") || r.Stdout != "" {
		t.Errorf("exit %d: %s%s", r.Exit, r.Stdout, r.Stderr)
	}
}

func TestAProfileBoundsWhatStepsReach(t *testing.T) {
	b := tooltest.New(t)
	b.Env = append(b.Env, "SYL_MCP_PROFILE=full")
	s := connect(t, b, "syl-companion-mcp")
	s.call("status", "{}", "profile=ssh")
	s.call("do_steps", `{"steps":[{"tool":"cli_run","args":{"shell":"touch reached"}}]}`, "not_found")
	if text := s.call("help", "{}"); strings.Contains(text, "cli_run") {
		t.Errorf("help names a tool outside the profile:\n%s", text)
	}
}

// A tool in another language, which answers with the gates and keys that it was given.
const shellTool = `#!/bin/sh
if [ "$1" = --describe ]; then
  echo '{"v":1,"tool":"probe","ops":[{"name":"env","kind":"read","core":true,"summary":"Show."},{"name":"die","kind":"action","core":true,"summary":"Die."}]}'
  exit
fi
while read -r line; do
  case $line in *'"die"'*) echo once >>died; exit 1;; esac
  id=${line##*'"id":'}
  echo "{\"v\":1,\"id\":${id%\}},\"state\":\"confirmed\",\"text\":\"real=$SYL_ALLOW_REAL vm=$SYL_ALLOW_VM key=$OPENAI_API_KEY.\"}"
done
`

func TestOperatorsToolGetsOnlyTheGatesMeantForIt(t *testing.T) {
	b := tooltest.New(t)
	b.Write(b.ConfigDir+"/env", "SYL_MCP_ALLOW_REAL=1\n")
	b.Env = append(b.Env, "SYL_TOOLS="+b.Write("probe", shellTool), "SYL_ALLOW_REAL=1", "SYL_MCP_ALLOW_VM=1", "OPENAI_API_KEY=canary-canary")
	s := connect(t, b, "syl-mcp")
	s.call("probe_env", "{}", "real= vm=1 key=.")

	s.call("probe_die", "{}", "indeterminate dispatched=true")
	if s.call("probe_env", "{}", "confirmed"); b.Read("died") != "once\n" {
		t.Errorf("the action was sent %q", b.Read("died"))
	}
}

func TestTheManualsExampleToolShowsUp(t *testing.T) {
	b := tooltest.New(t)
	b.Env = append(b.Env, "HOME="+b.Dir+"/home", "SYL_TOOLS="+b.Write("words.py", tooltest.Example(t, "../../docs/writing-a-tool.md", "python")))
	b.Write("home/.cache/words/theirs.txt", "not the model's")
	s := connect(t, b, "syl-mcp")
	s.call("words_count", `{"text":"one two three"}`, "confirmed words=3")
	s.call("words_new", `{"session":"theirs"}`, "confirmed")
	s.call("words_new", `{"session":"ours"}`, "confirmed")
	pads := func() string { return b.Shell("ls home/.cache/words").Stdout }
	if pads() != "ours.txt\ntheirs.txt\n" {
		t.Errorf("it has %q", pads())
	}
	if s.Close() != 0 || pads() != "theirs.txt\n" {
		t.Errorf("the server left %q", pads())
	}
}

// rolelessTool is written as the manual of the first release has it: it declares no role.
const rolelessTool = `#!/usr/bin/env python3
import json, sys

if "--describe" in sys.argv:
    def op(name, field):
        schema = {"type": "object", "properties": {field: {"type": "string"}}, "required": [field]}
        return {"name": name, "kind": "read", "core": True, "summary": "An op.", "schema": schema}
    print(json.dumps({"v": 1, "tool": "words", "prefix": "words_", "ops": [op("count", "text"), op("find", "text"), op("spell", "ref")]}))
    sys.exit()

for line in sys.stdin:
    request = json.loads(line)
    fields = {"count": {"words": len(request.get("text", "").split())}, "find": {"ref": "w7"}, "spell": {"spelt": request.get("ref")}}
    print(json.dumps({"v": 1, "id": request["id"], "state": "confirmed", **fields[request["op"]]}), flush=True)
`

func TestAToolThatDeclaresNoRoleWorks(t *testing.T) {
	b := tooltest.New(t)
	b.Env = append(b.Env, "SYL_TOOLS="+b.Write("words.py", rolelessTool))
	s := connect(t, b, "syl-mcp")
	s.call("words_count", `{"text":"one two three"}`, "confirmed words=3")
	s.call("do_steps", `{"steps":[{"tool":"words_find","args":{"text":"two"}},{"tool":"words_spell"}]}`, "spelt=w7")
}

func TestInstructionsAreShortAndTrueOfTheSandbox(t *testing.T) {
	for setting, want := range map[string]string{
		"SYL_SANDBOX=": "lasts; hosts, git hooks", "SYL_SANDBOX_NETWORK=1": "lasts; git hooks", "SYL_WORKSPACE=/": "asked about each command", "SYL_SANDBOX=off": "",
	} {
		b := tooltest.New(t)
		b.Env = append(b.Env, setting)
		got := connect(t, b, "syl-mcp").instructions
		if len(got) > 400 || !strings.Contains(got, want) || strings.Contains(got, "share a sandbox") != strings.HasPrefix(want, "lasts") {
			t.Errorf("with %s, %d bytes:\n%s", setting, len(got), got)
		}
	}
}

func TestAdviceIsListedOnceAndHelpHasTheGuide(t *testing.T) {
	s := connect(t, tooltest.New(t), "syl-mcp")
	listing := s.request("tools/list", "{}")
	if strings.Count(listing.Raw, "ref is a ref") != 1 || !strings.Contains(listing.Get(`tools.#(name=="browser_open").description`).Str, "ref is a ref") {
		t.Errorf("%s", listing.Raw)
	}
	s.call("help", "{}", "Prefer the surface", "share one sandbox", "tui_open(")
}
