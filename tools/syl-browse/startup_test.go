package main

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"
)

func TestOpenWaitsForAnAppThatLoadsInSteps(t *testing.T) {
	u := newUser(t)
	first, second := u.hold("/first"), u.hold("/second")
	defer close(first.release)
	defer close(second.release)

	// The session's first page, which is there although its text never shows.
	u.want("failed/timeout", "open", "url", u.url+u.page(`<h1>Slow</h1><script>fetch('/first'); fetch('/second'); fetch('/missing')</script>`), "until", "Never", "timeout", "10s")
	u.has(u.must("snapshot").Text, "Slow")

	u.HandleFunc("/step/{n}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_ = http.NewResponseController(w).Flush()
		time.Sleep(700 * time.Millisecond) // a large script, whose body comes long after its headers
		if n, _ := strconv.Atoi(r.PathValue("n")); n < 3 {
			fmt.Fprintf(w, `import('/step/%d')`, n+1)
		} else {
			fmt.Fprint(w, `document.body.append('Ready')`)
		}
	})
	u.has(u.visit(`<h1>Splash</h1><script>import('/step/1')</script>`).Text, "Ready")

	u.has(u.must("open", "url", u.url+u.page(`<script async src=/first></script><h1>Splash</h1>`), "until", "Splash").Text, "still loading")

	u.visit(`<button onclick="fetch('/first'); fetch('/second'); fetch('/missing').then(() => this.after('Asked'))">Ask</button>`)
	u.has(u.click("Ask", "until", "Asked").Text, "request GET /missing 404\n2 requests pending")
}
