package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/syl-tools/syl/lib/tooltest"
)

func heartbeat(t *testing.T) {
	var mu sync.Mutex
	beats := map[int64]map[string]int64{}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request collector.ExportTraceServiceRequest
		body, _ := io.ReadAll(r.Body)
		if err := proto.Unmarshal(body, &request); err != nil {
			t.Error(err)
		}
		mu.Lock()
		defer mu.Unlock()
		for _, resource := range request.ResourceSpans {
			for _, span := range resource.ScopeSpans[0].Spans {
				numbers := map[string]int64{}
				for _, attribute := range span.Attributes {
					numbers[attribute.Key] = attribute.Value.GetIntValue()
				}
				if span.Name == "syl.probe heartbeat" {
					beats[numbers["syl.probe.beat"]] = numbers
				}
			}
		}
	}))
	t.Cleanup(receiver.Close)
	b := tooltest.New(t)
	b.Env = append(b.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+receiver.URL, "SYL_RUN=beating")
	probe := b.Stream("syl-probe", "run", "--heartbeat", "100ms", "--", "/bin/sh", "-c", "load tiny 5 2 2>/dev/null; read line")
	b.Eventually("a heartbeat has the counts, and the ones before it have arrived", func() bool {
		mu.Lock()
		defer mu.Unlock()
		last := beats[int64(len(beats)-1)]
		_, pressure := last["syl.pressure.cpu_ms"]
		return len(beats) > 2 && pressure && last["syl.probe.execs"] == 7 && last["syl.probe.connects"] == 2 && last["syl.probe.next_ms"] == 100
	})
	probe.Kill()
	b.Eventually("the ledger tells of the silence", func() bool {
		shown := b.Must("syl-ledger", "show")
		return shown.Get("probes.#.silent").Raw == "[true]" && strings.Contains(shown.Text, "SILENT")
	})
	b.Must("syl-probe", "run", "--", "true") // which removes the dead one's cgroup
}

func contract(t *testing.T) {
	tooltest.Contract(t, func(_ *testing.T, b *tooltest.Box) tooltest.Subject {
		act := func(n int, then string) string {
			return fmt.Sprintf(`{"op":"run","quiet":true,"argv":["sh","-c","echo %d >>record%s"]}`, n, then)
		}
		return tooltest.Subject{
			Binary: "syl-probe", Kills: 5,
			Act: func(n int) string { return act(n, "") }, Hang: func(n int) string { return act(n, "; exec sleep 600") },
			Recorded: func() []int { return tooltest.Numbers(b.Read("record")) },
		}
	})
}
