// Command agent measures how soon syl-agent has ended after Ctrl-C, in each thing that it can be doing.
package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
)

const (
	rounds = 20
	target = 250 * time.Millisecond
	// underWay is how long the agent gets to be in the middle of its last call.
	underWay = 200 * time.Millisecond
)

type call struct{ name, arguments string }

func main() {
	measure.Main(func(b *measure.Bench) error {
		for _, c := range []struct {
			what string
			last call
		}{
			{"waiting for the model", call{}},
			{"waiting on a terminal", call{"tui_wait_for", `{"text":"never"}`}},
			{"running a command that ignores SIGTERM", call{"cli_run", `{"shell":"trap '' TERM; sleep 20"}`}},
		} {
			var samples measure.Samples
			for range rounds {
				took, err := interrupt(b, c.last)
				if err != nil {
					return err
				}
				samples = append(samples, took)
			}
			slices.Sort(samples)
			b.Report("Ctrl-C while "+c.what, samples[rounds-1] <= target, fmt.Sprintf("p50 %s, worst %s (at most %s), n=%d",
				samples.Percentile(50).Round(time.Millisecond), samples[rounds-1].Round(time.Millisecond), target, rounds))
		}
		return nil
	})
}

// interrupt has a model open a terminal and then make the last call, or hang if that is empty.
func interrupt(b *measure.Bench, last call) (time.Duration, error) {
	reached := make(chan struct{}, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next := call{"tui_open", `{"argv":["cat"]}`}
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "tool_call_id") {
			next = last
			reached <- struct{}{}
		}
		if next.name == "" {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, `data: {"choices":[{"index":0,"finish_reason":"tool_calls","delta":{"role":"assistant","tool_calls":`+
			`[{"index":0,"id":%q,"type":"function","function":{"name":%[1]q,"arguments":%q}}]}}]}`+"\n\ndata: [DONE]\n\n", next.name, next.arguments)
	}))
	defer server.Close()
	workspace, err := os.MkdirTemp(b.Dir, "workspace") // apart from syl's own folders, which no sandbox may hold
	if err != nil {
		return 0, err
	}
	var said strings.Builder
	cmd := exec.Command("syl-agent", "--yes", "wait")
	cmd.Dir, cmd.Stderr = workspace, &said
	cmd.Env = append(os.Environ(), "SYL_PROVIDER=custom", "SYL_MODEL=scripted", "SYL_BASE_URL="+server.URL)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	select {
	case <-reached:
		time.Sleep(underWay)
	case <-time.After(time.Minute):
	}
	began := time.Now()
	_ = cmd.Process.Signal(os.Interrupt)
	err = cmd.Wait()
	if code := cmd.ProcessState.ExitCode(); code != 130 && code != 125 {
		return 0, fmt.Errorf("syl-agent was not interrupted: %w\n%s", err, &said)
	}
	return time.Since(began), nil
}
