package main

import (
	"strings"
	"testing"

	"github.com/syl-tools/syl/tools/internal/chattest"
)

func TestThePasswordOfAnHTTPLoginIsNotKept(t *testing.T) {
	t.Parallel()
	site, s := newSite(t, `<h1>Staging</h1>`), newScene(t, chattest.OpenAI)
	s.script(call("browser_open", `{"url":"`+site.URL+`","user":"tester","password":"quince"}`),
		call("browser_open", `{"url":"`+strings.Replace(site.URL, "://", "://tester:medlar@", 1)+`"}`), finish())
	r := s.ends("done/verified", 0, "--save-script", "script", "log in with quince or medlar")
	kept := s.Read("script") + r.Stdout + r.Stderr + s.Ledger() + s.Shell("cat $SYL_STATE_DIR/tasks/*").Stdout
	if strings.Contains(kept, "quince") || strings.Contains(kept, "medlar") || !strings.Contains(kept, "Staging") {
		t.Error(kept)
	}
}
