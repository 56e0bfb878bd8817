package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/internal/field"
	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/sys/pty"
	"github.com/syl-tools/syl/lib/wire"
)

// The values of --caller.
const (
	callerAgent = "agent"
	callerMCP   = "mcp"
)

// front is a tool's process as its caller started it, as opposed to a keeper.
type front struct {
	tool     *Tool
	caller   string
	panel    bool
	yes      bool
	oneShot  bool
	session  string
	identity keeper.Caller
	out      *printer
	links    links
	commons  map[*Op][]field.Field
	// ask puts a question to the front end. Without one, the terminal and any open panel are asked.
	ask func(context.Context, wire.Approval) verdict
}

// Main runs the tool as its command line says, and exits.
func Main(t Tool) {
	if len(os.Args) == 3 && os.Args[1] == keeper.Flag && t.Driver != nil {
		if err := t.keep(os.Args[2]); err != nil {
			_, _ = fmt.Fprintln(os.Stderr, err)
			os.Exit(wire.ExitFailed)
		}
		os.Exit(wire.ExitConfirmed)
	}
	os.Exit(t.main(os.Args[1:]))
}

func (t *Tool) main(args []string) int {
	cl, err := t.parseArgv(args)
	if err == nil && cl.Caller != "" && cl.Caller != callerAgent && cl.Caller != callerMCP && cl.Caller != callerPanel {
		err = wire.Errorf(wire.CodeInvalid, "--caller is agent, mcp or panel")
	}
	if err == nil {
		if code, answered := t.answerItself(cl); answered {
			return code
		}
	}
	ctx, stop := context.WithCancelCause(UntilSignal())
	defer stop(nil)
	f := t.newFront(cl, func() { stop(errStdoutClosed) })
	switch {
	case err != nil:
		f.refuseUsage(ctx, &request{op: cl.op, err: err})
	case cl.op == nil:
		if !pty.IsTerminal(os.Stdin) {
			f.stream(ctx)
		}
		if t.Bare && !f.out.answered() {
			f.out.result(f.run(ctx, f.parse(gjson.Parse("{}"))))
		}
	case cl.piped:
		f.pipe(ctx, cl.op, cl.request)
	default:
		if r := f.parse(gjson.ParseBytes(cl.request)); r.err != nil && wire.AsError(r.err).Code == wire.CodeInvalid {
			f.refuseUsage(ctx, r)
		} else {
			f.out.result(f.run(ctx, r))
		}
	}
	if err := errors.Join(f.links.closeAll(), sandbox.Leave()); err != nil {
		_, _ = fmt.Fprintf(os.Stderr, "syl-%s: closing its sessions: %s\n", t.Name, redactError(err))
		f.out.worsen(wire.ExitFailed)
	}
	f.out.mu.Lock() // for good: no line may be cut short by the exit
	return f.out.exit
}

// answerItself handles the command lines that make no request.
func (t *Tool) answerItself(cl commandLine) (code int, answered bool) {
	switch {
	case cl.Version:
		fmt.Printf("syl-%s %s\n", t.Name, Version)
	case cl.Describe:
		line, _ := wire.Marshal(t.describe())
		fmt.Printf("%s\n", line)
	case cl.Help:
		fmt.Print(t.help(cl.op))
	case cl.op == nil && !t.Bare && pty.IsTerminal(os.Stdin):
		_, _ = fmt.Fprint(os.Stderr, t.help(nil))
		return wire.ExitUsage, true
	default:
		return 0, false
	}
	return wire.ExitConfirmed, true
}

func (t *Tool) newFront(cl commandLine, broken func()) *front {
	panel := cl.Caller == callerPanel
	if panel {
		cl.Caller = ""
	}
	f := &front{
		tool: t, caller: cl.Caller, panel: panel, yes: cl.Yes, oneShot: cl.op != nil,
		session: cmp.Or(os.Getenv("SYL_SESSION"), "default"),
		out:     &printer{text: !cl.JSON && (cl.Text || pty.IsTerminal(os.Stdout)), broken: broken},
		links:   links{conns: map[keeper.Key]*link{}},
		commons: map[*Op][]field.Field{},
	}
	dir, _ := os.Getwd() // without one, relative paths fail where they are used
	f.identity = keeper.Caller{Kind: cl.Caller, Dir: dir, ConfigDir: dirs.Config(), StateDir: dirs.State()}
	if cl.Caller != "" {
		f.identity.Workspace, _ = filepath.Abs(config.Get("SYL_WORKSPACE"))
		f.identity.Dir = f.identity.Workspace
	}
	return f
}

func (f *front) refuseUsage(ctx context.Context, r *request) {
	refusal := wire.AsError(r.err)
	see := "syl-" + f.tool.Name
	if r.op != nil && r.op.spec.Name != f.tool.Default {
		see += " " + kebab(r.op.spec.Name)
	}
	refusal.Usage, refusal.Hint = true, cmp.Or(refusal.Hint, "see "+see+` --help; text that starts with "-" goes after "--"`)
	r.err = refusal
	result := f.run(ctx, r)
	if f.out.result(result); !f.out.text {
		_, _ = fmt.Fprintf(os.Stderr, "%s: %s\n", see, wire.Printable(result.Error.Message))
	}
}
