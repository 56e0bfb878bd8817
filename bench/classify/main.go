// Command classify compares syl-classify's hook with cc-safety-net's and with an empty Go program, and
// counts what its stream does in a second.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/bench/internal/measure"
	"github.com/syl-tools/syl/lib/wire"
)

// call is a command put to a hook, and whether both hooks must deny it.
type call struct {
	what, command string
	denied        bool
}

var calls = []call{
	{"a read", "grep -rn TODO src | sort | head -20", false},
	{"a denial", "cd app && git reset --hard origin/main", true},
}

func main() {
	measure.Main(func(b *measure.Bench) error {
		build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w", "-o", b.Dir+"/empty", "./bench/classify/empty")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return err
		}
		for _, c := range calls {
			if err := hooks(b, c); err != nil {
				return err
			}
		}
		return stream(b)
	})
}

func hooks(b *measure.Bench, c call) error {
	path, err := exec.LookPath("syl-classify")
	if err != nil {
		return err
	}
	event := fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%q}}`, b.Dir, c.command)
	hook := func(denies bool, name string, args ...string) func() error {
		return func() error {
			cmd := exec.Command(name, args...)
			cmd.Dir, cmd.Stdin = b.Dir, strings.NewReader(event)
			cmd.Env = append(os.Environ(), "HOME="+b.Dir) // the peer keeps a log there
			out, err := cmd.Output()
			if err != nil || bytes.Contains(out, []byte(`"deny"`)) != denies {
				return fmt.Errorf("%s answered %q (%w)", name, out, err)
			}
			return nil
		}
	}
	ours := hook(c.denied, path, "--hook", "claude")
	peer := hook(c.denied, filepath.Join(b.Root, "bench/classify/peer/node_modules/.bin/cc-safety-net"), "hook", "--claude-code")
	if err := b.Compare("hook, "+c.what+", against cc-safety-net", 1.0/30, 40, ours, peer); err != nil {
		return err
	}
	return b.Compare("hook, "+c.what+", against an empty Go program", 2.5, 500, ours, hook(false, b.Dir+"/empty"))
}

// stream times a whole process on the labelled commands. It keeps no verdicts, so repeating them helps nothing.
func stream(b *measure.Bench) error {
	const repeats, target = 200, 30000
	cases, err := os.ReadFile(filepath.Join(b.Root, "lib/shell/testdata/cases.ndjson"))
	if err != nil {
		return err
	}
	var requests []byte
	for line := range bytes.Lines(cases) {
		var request struct {
			Cmd string `json:"cmd"`
		}
		if err := json.Unmarshal(line, &request); err != nil {
			return err
		}
		line, _ = wire.Marshal(request)
		requests = append(append(requests, line...), '\n')
	}
	requests = bytes.Repeat(requests, repeats)
	n := bytes.Count(requests, []byte("\n"))
	times, err := measure.Alternate(5, func() error {
		cmd := exec.Command("syl-classify")
		cmd.Stdin = bytes.NewReader(requests)
		out, err := cmd.Output()
		if confirmed := bytes.Count(out, []byte(`"state":"confirmed"`)); err != nil || confirmed != n {
			return fmt.Errorf("%d of %d commands were classified (%w)", confirmed, n, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	rate := float64(n) / times[0].Percentile(50).Seconds()
	b.Report("stream", rate >= target, fmt.Sprintf("%.0f commands a second (at least %d), n=%d", rate, target, n))
	return nil
}
