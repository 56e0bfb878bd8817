package main

import (
	"sync/atomic"
	"testing"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/tools/internal/chattest"
)

func TestTheAgentWorksOnAPhone(t *testing.T) {
	r := connected(t, nil)
	r.adb("close")
	calls := []chat.Call{
		{Name: "android_connect", Arguments: `{}`}, {Name: "android_shot", Arguments: `{}`}, {Name: "android_click", Arguments: `{"x":270,"y":230}`},
		{Name: "android_tree", Arguments: `{}`},
		{Name: "done", Arguments: `{"summary":"Done.","evidence":"the last result"}`},
	}
	var pictures atomic.Int64
	model := chattest.Serve(t, chattest.Anthropic, func(request chat.Request) chattest.Turn {
		if request.Tools[0].Name == "verdict" {
			return chattest.Turn{Calls: []chat.Call{{Name: "verdict", Arguments: `{"complete":true,"quotes":["Welcome"]}`}}}
		}
		next := calls[0]
		if pictures.Add(int64(len(request.Messages[len(request.Messages)-1].Images))); len(calls) > 1 {
			calls = calls[1:]
		}
		return chattest.Turn{Calls: []chat.Call{next}}
	})
	r.Env = append(r.Env, model.Env...)
	if task := r.Must("syl-agent", "--target", "android", "log in"); !r.phone.State().LoggedIn || pictures.Load() != 2 {
		t.Errorf("the model saw %d pictures: %s", pictures.Load(), task.Line)
	}
}
