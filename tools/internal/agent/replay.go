package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/trace"
	"github.com/syl-tools/syl/lib/wire"
)

var parameter = regexp.MustCompile(regexp.QuoteMeta(parameterOpen) + `(\w+)` + regexp.QuoteMeta(parameterClose))

func replay(ctx context.Context, f *flags) wire.Result {
	head, steps, err := loadScript(f.Replay)
	if err != nil {
		return failure(err)
	}
	// A script may come from anyone, so only the command line can let it change a host.
	where := scope{Target: strings.ToLower(cmp.Or(f.Target, head.Target, f.scope().Target)), Host: cmp.Or(f.Host, head.Host), Write: f.Write}
	name := client.NewName("replay")
	tools, err := where.open(ctx, client.Options{Run: cmp.Or(os.Getenv("SYL_RUN"), name), Session: cmp.Or(os.Getenv("SYL_SESSION"), name), Yes: f.Yes})
	if err != nil {
		return failure(err)
	}
	// Likewise its check is an ordinary step, which is asked about.
	if head.Check != "" && f.Check == "" && where.Host == "" {
		args := withDefault(withDefault(nil, "shell", head.Check), "timeout", "10m")
		steps = append(steps, step{Step: client.Step{Tool: "cli_run", Args: args}, line: 1})
	}
	tools.warnWithoutSandbox(ctx)
	ctx, span := trace.Start(ctx, trace.Internal, "syl-agent replay", "syl.run", tools.Run)
	p := &player{tools: tools, path: f.Replay}
	end := p.play(ctx, steps, f.Check)
	end.Message = p.mask(end.Message)
	result := end.result("", spent{}, nil)
	span.End(result.Failure())
	if result.Op, result.Text = "replay", cmp.Or(result.Text, p.mask(p.shown)); end.Outcome != done {
		result.Fields = append(result.Fields[:len(result.Fields)-1], fmt.Sprintf(`,"line":%d}`, p.line)...)
	}
	if err := tools.Close(); err != nil {
		result.Cleanup = wire.AsError(err)
	}
	return result
}

// player runs a script's steps.
type player struct {
	tools   *toolbox
	path    string
	secrets []string
	// line is that of the step at hand, and shown is its result's data.
	line  int
	shown string
}

func (p *player) mask(text string) string { return (&task{secrets: p.secrets}).redact(text) }

func (p *player) play(ctx context.Context, steps []step, check string) *ending {
	for i := range steps {
		if err := p.prepare(ctx, &steps[i]); err != nil {
			return fail("script", fmt.Errorf("%s:%d: %w; no step was run", p.path, p.line, err))
		}
	}
	for _, s := range steps {
		p.line = s.line
		result, difference := p.step(ctx, s)
		_, p.shown = result.View()
		progress("%d  %s → %s", s.line, s.Tool, p.mask(cmp.Or(difference, string(result.State))))
		switch {
		case result.State == wire.Indeterminate:
			return doubt(s.Tool, result)
		case ctx.Err() != nil:
			return &ending{Outcome: stopped, Reason: interrupted, Message: "interrupted by a signal"}
		case difference != "":
			return &ending{Outcome: failed, Reason: "difference", Message: fmt.Sprintf("%s:%d: %s: %s", p.path, s.line, s.Tool, difference)}
		}
	}
	if check != "" {
		if result := runCheck(ctx, p.tools, check); result.State != wire.Confirmed {
			_, p.shown = result.View()
			return &ending{Outcome: failed, Reason: "check", Message: "the check failed: " + result.Error.Message}
		}
	}
	return &ending{Outcome: done, Reason: "replayed", Message: fmt.Sprintf("all %d steps went as recorded", len(steps))}
}

// prepare fills in a step's parameters from SYL_PARAM_ variables, which unlike flags no other user can read.
func (p *player) prepare(ctx context.Context, s *step) error {
	p.line = s.line
	op, err := s.Resolve(p.tools.reachable)
	s.Args = rewriteStrings(s.Args, func(text string) string {
		return parameter.ReplaceAllStringFunc(text, func(mark string) string {
			name := strings.ToUpper(parameter.FindStringSubmatch(mark)[1])
			value := tool.Setting("SYL_PARAM_" + name)
			if value == "" {
				err = errors.Join(err, wire.Errorf(wire.CodeInvalid, "it needs SYL_PARAM_%s", name))
			} else if strings.HasPrefix(name, "SECRET") {
				p.secrets = append(p.secrets, value)
			}
			return value
		})
	})
	if err != nil || strings.Contains(string(s.Args), `{"find":`) {
		return err
	}
	return p.tools.Validate(ctx, op, s.Args)
}

// step returns a step's result, and how it differs from the recording.
func (p *player) step(ctx context.Context, s step) (wire.Result, string) {
	op, _ := s.Resolve(p.tools.reachable) // prepared
	session := gjson.GetBytes(s.Args, "session").Str
	var missed *wire.Result
	args := rewrite(s.Args, func(key string, value, _ gjson.Result) json.RawMessage {
		var f finder
		if !isRefKey(key) || !value.IsObject() || json.Unmarshal([]byte(value.Raw), &f) != nil || missed != nil {
			return nil
		}
		found := p.find(ctx, op.Tool.Surface, session, f.Find)
		if found.State != wire.Confirmed {
			missed = &found
		}
		return encode(gjson.GetBytes(found.Fields, "ref").Str)
	})
	if missed != nil {
		return *missed, missed.Error.Message
	}
	if gjson.GetBytes(args, "x").Exists() { // a point needs an observation to be a point of
		p.tools.look(ctx, op.Tool.Surface, session, false)
	}
	result := p.tools.call(ctx, client.Request{Op: op, Args: args})
	text := client.Show(result).Text
	switch {
	case result.Error != nil && result.Error.Code != s.Error && (s.Error != wire.CodeTimeout || !result.WasDispatched()):
		return result, statusOf(text)
	case result.Error == nil && s.Error == wire.CodeExitStatus:
		return result, "it succeeded, where the recording failed"
	case s.Changes && result.Effect == wire.EffectNone:
		return result, "nothing changed"
	}
	for _, want := range s.Shows {
		if !shows(text, want) {
			return result, fmt.Sprintf("its result does not show %q", want)
		}
	}
	return result, ""
}

// find wants the very name: a search also takes near ones, and "Save and pay" is not "Save".
func (p *player) find(ctx context.Context, surface, session string, want element) wire.Result {
	op := p.tools.on(surface, func(op *client.Op) bool { return op.Name == "find" })
	if op == nil {
		return refusal(wire.CodeUnavailable, "nothing can find elements on the %s surface", surface)
	}
	args := withDefault(withDefault(withDefault(nil, "text", want.Name), "role", want.Role), "session", session)
	result := p.tools.call(ctx, client.Request{Op: op, Args: args})
	seen := elements{}
	seen.learn(op, result)
	if got := seen[gjson.GetBytes(result.Fields, "ref").Str]; result.State == wire.Confirmed && !strings.EqualFold(got.Name, want.Name) {
		return refusal(wire.CodeNotFound, "there is no %s %q, only %q", want.Role, want.Name, got.Name)
	}
	return result
}
