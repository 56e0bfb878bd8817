package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/wire"
)

// viaAgent is a model provider to syl-agent, and a person at a panel.
func viaAgent(ctx context.Context, p *place, j job, r *Report) (answer string, err error) {
	model := &provider{job: j, report: r}
	server := httptest.NewServer(model)
	defer server.Close()
	leave, err := attend(p, func(question string) {
		model.mu.Lock()
		defer model.mu.Unlock()
		r.Questions = append(r.Questions, question)
	})
	if err != nil {
		return "", err
	}
	defer leave()
	var progress strings.Builder
	agent := p.command(ctx, filepath.Join(p.bin, "syl-agent"), "--json", j.words)
	agent.Env, agent.Stderr = append(agent.Env, "SYL_BASE_URL="+server.URL, "SYL_MODEL=scripted", "SYL_CONTEXT=100000"), &progress
	out, err := agent.Output()
	result := gjson.ParseBytes(out)
	for _, open := range result.Get("sessions").Array() {
		CloseSession(p.bin, agent.Env, open.Str)
	}
	if gaveUp := model.finish(result); gaveUp != nil {
		return "", gaveUp
	}
	if result.Get("outcome").Str != "done" {
		return "", errors.Join(fmt.Errorf("syl-agent ended with %s%s", out, &progress), err)
	}
	return result.Get("text").Str, nil
}

// attend says yes to each question of the place's syl, as a person would to the work that they asked for.
func attend(p *place, asked func(question string)) (leave func(), err error) {
	const variable = "SYL_RUNTIME_DIR"
	was := os.Getenv(variable)
	if err := os.Setenv(variable, p.runtimeDir()); err != nil {
		return nil, err
	}
	defer os.Setenv(variable, was)
	return control.Answer(func(_ context.Context, q control.Question) (wire.Answer, error) {
		asked(q.Text)
		return wire.Yes, nil
	})
}

// toolCall is a call as OpenAI's protocol has it.
type toolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// provider serves a job's script over OpenAI's protocol. The script is a coroutine: each request resumes it with
// the last result, and its next call is the reply.
type provider struct {
	job    job
	report *Report

	mu     sync.Mutex
	next   func() (toolCall, bool)
	stop   func()
	last   toolCall
	result string
	err    error
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	call, _ := json.Marshal(p.reply(gjson.ParseBytes(body)))
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, `data: {"choices":[{"index":0,"finish_reason":"tool_calls","delta":{"tool_calls":[{"index":0,"id":"call_%d","type":"function",`+
		`"function":%s}]}}]}`+"\n\ndata: [DONE]\n\n", gjson.GetBytes(body, "messages.#").Int(), call)
}

func (p *provider) reply(request gjson.Result) toolCall {
	p.mu.Lock()
	defer p.mu.Unlock()
	var listed []string
	for _, name := range request.Get("tools.#.function.name").Array() {
		listed = append(listed, name.Str)
	}
	if listed[0] == "verdict" { // this verifier takes the claim's evidence, so only syl's own check of a quote can refuse it
		return toolCall{"verdict", `{"complete":true,"quotes":[` + gjson.Get(p.last.Arguments, "evidence").Raw + `]}`}
	}
	if p.next == nil {
		p.next, p.stop = iter.Pull(p.script(listed))
	}
	if results := request.Get(`messages.#(role=="tool")#.content`).Array(); len(results) > 0 {
		p.result = strings.TrimPrefix(results[len(results)-1].Str, "[failed] ")
	}
	call, more := p.next()
	p.last = call
	if !more {
		return toolCall{"blocked", `{"reason":"impossible","message":"The script cannot go on."}`}
	}
	return call
}

var errEnded = errors.New("the task has ended")

func (p *provider) script(listed []string) iter.Seq[toolCall] {
	return func(yield func(toolCall) bool) {
		send := func(tool string, arguments json.RawMessage) (string, error) {
			if !yield(toolCall{tool, string(arguments)}) {
				return "", errEnded
			}
			return p.result, nil
		}
		claim, err := p.job.work(&model{listed: listed, send: send, report: p.report})
		p.err = err
		if err != nil {
			return
		}
		arguments, _ := json.Marshal(claim)
		if objection, err := send("done", arguments); err == nil {
			p.report.count("done", arguments, objection)
			p.err = errors.New(objection)
		}
	}
}

// finish ends the script, and says why it gave up, if it did. The model is never shown the result that ends a task.
func (p *provider) finish(ending gjson.Result) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stop == nil {
		return nil
	}
	if p.stop(); p.last.Name != "" {
		p.report.count(p.last.Name, json.RawMessage(p.last.Arguments), ending.Get("state").Str+" "+ending.Get("error.message").Str)
	}
	if errors.Is(p.err, errEnded) {
		return nil
	}
	return p.err
}
