package main

import (
	"strings"
	"testing"

	"github.com/syl-tools/syl/tools/internal/chattest"
)

func TestAPasswordForAFieldGivenByWordsIsKeptOut(t *testing.T) {
	t.Parallel()
	site := newSite(t, `<label>User <input></label><label>Word <input type=password></label><input id=again type=password><button onclick="this.append('!')">Go</button>`)
	s := newScene(t, chattest.OpenAI)
	s.script(call("browser_open", `{"url":"`+site.URL+`"}`), call("do_steps", `{"steps":[
		{"tool":"browser_fill_form","args":{"fields":[{"ref":"User","value":"ada"},{"text":"Word","value":"quince71"},{"selector":"#again","value":"medlar72"}]}},
		{"tool":"browser_click","args":{"ref":"Go"}}]}`), finish())
	r := s.ends("done/verified", 0, "--save-script", "script", "log in")
	script := s.Read("script")
	kept := script + r.Stdout + r.Stderr + s.Ledger() + s.Shell("cat $SYL_STATE_DIR/tasks/*").Stdout
	if strings.Contains(kept, "quince") || strings.Contains(kept, "medlar") || !strings.Contains(script, `"ada"`) {
		t.Error(kept)
	}
	// The first step's change shows in the result of the second.
	if !strings.Contains(kept, `value=\"ada\"`) {
		t.Error(kept)
	}
}
