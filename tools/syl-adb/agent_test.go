package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/tools/internal/chattest"
)

func TestTheAgentWorksOnAPhone(t *testing.T) {
	r := connected(t, nil)
	r.adb("close")
	calls := []chat.Call{
		{Name: "android_connect", Arguments: `{}`}, {Name: "android_shot", Arguments: `{}`}, {Name: "android_click", Arguments: `{"x":270,"y":230}`},
		{Name: "android_tree", Arguments: `{}`},
	}
	model, pictures := chattest.Play(t, "Welcome", calls...)
	r.Env = append(r.Env, model.Env...)
	if task := r.Must("syl-agent", "--target", "android", "log in"); !r.phone.State().LoggedIn || pictures.Load() != 2 {
		t.Errorf("the model saw %d pictures: %s", pictures.Load(), task.Line)
	}
	if given := gjson.Get(r.Shell("cat $SYL_STATE_DIR/tasks/*").Stdout, "..#.acted.elements").Raw; !strings.Contains(given, `"name":"Welcome`) {
		t.Errorf("the agent was given the elements %s", given)
	}
}
