package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/syl-tools/syl/lib/tooltest"
)

// The events are planted here, for the cases that syl-probe's own tests cannot arrange.
func TestWhoseEventItIs(t *testing.T) {
	b := tooltest.New(t)
	b.Env = append(b.Env, "SYL_RUN=work")
	b.Must("syl-run", "--", "true")
	b.Must("syl-tmux", "open", "--", "cat")
	entries := b.Must("syl-ledger", "show").Get("entries").Array()
	event := func(entry int, after time.Duration, parent int64, what string) string {
		return fmt.Sprintf(`{"v":1,"time":%q,"pid":9999999,"parents":[9999998,%d],%s}`+"\n", entries[entry].Get("time").Time().Add(after).Format(time.RFC3339Nano), parent, what)
	}
	exec := func(path string) string { return `"event":"exec","path":"` + path + `"` }
	owner, stranger := entries[0].Get("owner.pid").Int(), int64(9999997)
	events := event(0, 0, owner, exec("/child")) + event(0, 0, stranger, exec("/beside")) + event(1, 0, stranger, exec("/keeper")) + event(0, time.Hour, owner, exec("/later"))
	const paths = `[entries.0.kernel.#.path,entries.1.kernel.#.path,entries.1.kernel.#.by_time,kernel.#.path]`

	service := b.Write(b.StateDir+"/kernel/service.ndjson", events)
	if r := b.Must("syl-ledger", "show"); r.Get(paths).Raw != `[["/child"]]` {
		t.Errorf("another run's probe gives %s", r.Get(paths).Raw)
	}
	own := b.Write(b.StateDir+"/kernel/work.ndjson", events+`{"v":1,"event":"ex`+"\n")
	if r := b.Must("syl-ledger", "show"); r.Get(paths).Raw != `[["/child"],["/keeper"],[true],["/beside","/later"]]` || r.Get("damaged").Int() != 1 {
		t.Error(r.Line)
	}

	for i := range 300 {
		events += event(0, 0, owner, exec(fmt.Sprint("/flood/", i)))
	}
	b.Write(own, events+event(0, 0, owner, `"event":"connect","address":"192.0.2.1:443","protocol":"tcp","private":false`))
	if r := b.Must("syl-ledger", "show"); !strings.Contains(r.Text, "connect tcp 192.0.2.1:443\n") || !strings.Contains(r.Text, "[290 more events]") {
		t.Error(r.Text)
	}

	b.Must("syl-ledger", "prune", "--older-than", "0s")
	if _, err := os.Stat(own); err == nil || b.Read(service) == "" {
		t.Error("prune must take a run's events with it, and no others")
	}
}
