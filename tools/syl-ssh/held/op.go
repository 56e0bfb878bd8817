package held

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
	"github.com/syl-tools/syl/tools/syl-ssh/route"
)

// Op is a step that runs in the keeper.
type Op[Args, Res any] struct {
	spec tool.Spec
	run  func(*Keeper, *tool.Call, Access, *Args) (*Res, error)
}

type request[Args any] struct {
	Access Access
	Args   Args
}

// Ops lists the steps, for the tool's table.
func Ops() []tool.Op {
	return []tool.Op{
		Run.kept(), Query.kept(), Fetch.kept(), Tail.kept(), Connect.kept(),
		List.kept(), Stat.kept(), Read.kept(), Get.kept(), Put.kept(), Rename.kept(), Mkdir.kept(), Remove.kept(), Tidy.kept(),
		Identify.kept(), IdentifyIfAble.kept(), IdentifyByKey.kept(), IdentifyShell.kept(),
		OpenTunnel.kept(), CloseTunnel.kept(), HTTP.kept(),
		OpenShell.kept(), RunInShell.kept(), ReadShell.kept(), CloseShell.kept(),
		tool.Kept(StatusSpec, (*Keeper).status),
	}
}

func step[Args, Res any](name string, kind wire.Kind, run func(*Keeper, *tool.Call, Access, *Args) (*Res, error)) Op[Args, Res] {
	return Op[Args, Res]{tool.Spec{Name: "_" + name, Kind: kind, Internal: true}, run}
}

func (op Op[Args, Res]) opening() Op[Args, Res] {
	op.spec.Opens = true
	return op
}

// onHost is a step that needs a connection.
func onHost[Args, Res any](name string, kind wire.Kind, run func(*Keeper, *tool.Call, *remote.Conn, *Args) (*Res, error)) Op[Args, Res] {
	return step(name, kind, func(k *Keeper, c *tool.Call, a Access, args *Args) (*Res, error) {
		conn, release, err := k.acquire(c, a)
		if err != nil {
			return nil, err
		}
		defer release()
		defer conn.Bind(c)()
		return run(k, c, conn, args)
	}).opening()
}

func (op Op[Args, Res]) kept() tool.Op {
	return tool.Kept(op.spec, func(k *Keeper, c *tool.Call, r *request[Args]) (*Res, error) { return op.run(k, c, r.Access, &r.Args) })
}

// Do runs the step from the caller's process, where the login's questions can reach a person. It is sent
// again only if it has not been dispatched, or if it changes nothing on the host.
func (op Op[Args, Res]) Do(c *tool.Call, r *route.Route, args Args) (*Res, error) {
	return op.do(c, Access{Route: r}, args)
}

// Afresh is Do on a new connection, which then replaces the held one.
func (op Op[Args, Res]) Afresh(c *tool.Call, r *route.Route, args Args) (*Res, error) {
	return op.do(c, Access{Route: r, Fresh: rand.Text()}, args)
}

func (op Op[Args, Res]) do(c *tool.Call, a Access, args Args) (*Res, error) {
	a.Caller = proc.Self()
	for retried, reapproved := false, false; ; {
		var result *Res
		err := c.Ask(op.spec, request[Args]{a, args}, &result)
		refusal, coded := errors.AsType[*wire.Error](err)
		if !coded || c.Err() != nil || (c.Dispatched() && c.Intent() != "") {
			return result, err
		}
		a.Answer = nil
		switch {
		case refusal.Code == codeSecret || refusal.Code == codeQuestion:
			a.Answer = answer(c, refusal.Message, refusal.Code == codeQuestion)
			if c.Err() != nil {
				return nil, context.Cause(c)
			}
		case refusal.Code == wire.CodeConnectionLost && !retried:
			retried = true
		case refusal.Code == wire.CodeApprovalRequired && !reapproved:
			reapproved, err = true, c.Reapprove()
			if err != nil {
				return nil, err
			}
		default:
			return result, err
		}
	}
}

// answer asks at the terminal, or else through SSH_ASKPASS.
func answer(c *tool.Call, question string, echo bool) *Answer {
	program, require := tool.Setting("SSH_ASKPASS"), os.Getenv("SSH_ASKPASS_REQUIRE")
	if program == "" || (require != "force" && require != "prefer") {
		if text, err := c.Prompt(question, echo); err == nil {
			return &Answer{text, true}
		}
	}
	if program == "" || require == "never" || c.Err() != nil {
		return &Answer{}
	}
	var out bytes.Buffer
	cmd := exec.Command(program, wire.Printable(question))
	cmd.Env, cmd.Stdout, cmd.WaitDelay = route.Environ(), &out, time.Second
	child, err := proc.Start(cmd)
	if err != nil {
		return &Answer{}
	}
	code, err := child.Wait(c)
	if err != nil {
		c.Cleanup(child.Stop(0))
		return &Answer{}
	}
	c.Cleanup(child.Disown())
	text, _, _ := strings.Cut(out.String(), "\n")
	return &Answer{strings.TrimSuffix(text, "\r"), code == 0}
}
