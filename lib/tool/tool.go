// Package tool is the skeleton that a syl tool fills in.
//
// An op is a request struct, a result struct and a function. From those the skeleton derives flags,
// NDJSON decoding, validation, --help and --describe, and it runs every guard: gate, policy, lease,
// taint, freshness and ledger. A driver only calls [Call.Dispatch] just before it changes the world.
//
// A request's fields are those with a json tag. Further tags:
//
//	help:"…"            one line for people and models
//	default:"…"         the value when it is left out
//	enum:"a,b"          the allowed strings, in any letter case
//	min:"1" max:"9"     the allowed numbers
//	syl:"…"             options, with commas:
//	    arg             positional on the command line; a field named argv is what follows "--"
//	    commas          a list that the command line may give as a,b,c
//	    required        must be given
//	    rare            a front end short of room need not list it
//	    operator        hidden from models and refused to them
//	    log             may be written to the ledger; without it only numbers and flags are
//	    path            a local path: made absolute, and for models held inside the workspace
//	    frame           like path, but a session's own picture is allowed too
//
// The credentials in a field Env, of NAME=VALUE pairs, are masked from then on.
//
// A request may implement [Validator], [Assessor] and [SessionNamer].
//
// A result's fields go beside the envelope's. Those named text, effect, obs, surface and session fill
// the envelope; the envelope's other names are taken. A result returned with an error is shown with it.
package tool

import (
	"reflect"
	"time"

	"github.com/syl-tools/syl/lib/wire"
)

// Version is syl's version. A release build sets it.
var Version = "0.0.0-dev"

// NoTimeout is the Timeout of an op that runs until it is stopped.
const NoTimeout time.Duration = -1

// Tool is one binary.
type Tool struct {
	// Name is the binary's name without "syl-".
	Name    string
	Summary string
	// Surface is the kind of session that the tool works on, if any.
	Surface string
	// Prefix, Profiles and Advice are those of [wire.Description].
	Prefix   string
	Profiles []string
	Advice   string
	// Check says why the tool cannot work on this machine. It must be quick, and start nothing.
	Check func() error
	// Default is the op of a command line or request that names none.
	Default string
	// Bare runs that op when there is no request at all: stdin is a terminal, or empty.
	Bare bool
	// Instant tools answer every request in microseconds, so a stream may write a run of results at once.
	Instant bool
	// Unguarded tools change nothing and touch no session: they skip policy and ledger.
	Unguarded bool
	// Driver makes the state of a new session, inside its keeper. It must not yet start anything: an
	// op that Opens does. A tool without one uses the sessions that another tool keeps.
	Driver func(*Session) Driver
	Ops    []Op
}

// Spec is what an op is, apart from its fields.
type Spec struct {
	// Name is in snake_case.
	Name    string
	Summary string
	Kind    wire.Kind
	// Example is a command line for --help.
	Example string
	// Core, Seldom, Alias, Operator, Click, Look, Harmless and OneShot are those of [wire.OpDescription].
	Core, Seldom, Operator, Click, Look, Harmless, OneShot bool
	Alias                                                  string
	// Internal ops are served only by the keeper, to [Call.Ask].
	Internal bool
	// Constant marks an Internal read without fields whose answer never changes once there is one. A caller
	// asks each keeper only once.
	Constant bool
	// Opens starts the session's keeper if there is none. Unless the op is confirmed, or the driver
	// calls [Session.Establish], the new session ends with it.
	Opens bool
	// Closes, Finds, Watch and Input are those of [wire.Roles].
	Closes, Finds bool
	Watch         wire.Watch
	Input         []wire.Input
	// Sessionless ops of a tool with a surface name no session.
	Sessionless bool
	// AnySurface reads accept the surface, session and obs of any tool's frame, and answer with them.
	AnySurface bool
	// Image adds the fields out and inline, for a result with the field image.
	Image bool
	// Overview marks a read whose result shows the session as a whole, as that of a Look does. Only those
	// clear the session's taints, unless the driver calls [Call.Partial].
	Overview bool
	// Reconciles lets the op run on a tainted resource, and clears the taints that it began with if
	// it is confirmed.
	Reconciles bool
	// Timeout replaces the default of 30 seconds.
	Timeout time.Duration
}

// Op is one thing that a tool does.
type Op struct {
	spec    Spec
	request reflect.Type
	kept    bool
	run     func(d Driver, c *Call, request any) (any, error)
	// assess stands in for the method that a declared request cannot have.
	assess func(c *Call, request any) (Risk, error)
}

// Local defines an op that runs in the caller's process.
func Local[Req, Res any](spec Spec, run func(*Call, *Req) (*Res, error)) Op {
	return Op{spec: spec, request: reflect.TypeFor[Req](), run: func(_ Driver, c *Call, request any) (any, error) {
		return run(c, request.(*Req))
	}}
}

// Kept defines an op that runs in the session's keeper, usually as a method of its driver. Actions run
// one at a time, but reads run beside them and each other.
func Kept[D Driver, Req, Res any](spec Spec, run func(D, *Call, *Req) (*Res, error)) Op {
	return Op{spec: spec, request: reflect.TypeFor[Req](), kept: true, run: func(d Driver, c *Call, request any) (any, error) {
		return run(d.(D), c, request.(*Req))
	}}
}

// None is a request or result without fields.
type None struct{}

// Settling is embedded in the request of an action that waits for what it caused.
type Settling struct {
	Until  string        `json:"until,omitempty" help:"Return as soon as this text newly shows"`
	Settle wire.Duration `json:"settle" default:"50ms" syl:"rare" help:"Without until, return after this much quiet"`
}

// Validator is a request with rules that its tags cannot state. It runs before any guard, and an
// error is bad usage.
type Validator interface{ Validate() error }

// SessionNamer is a request whose own fields name its session, such as by a host.
type SessionNamer interface{ SessionName() string }

// Assessor is a request that gates and policy must know more about. Assess runs in the caller's
// process, and may [Call.Ask] the keeper's reads.
type Assessor interface{ Assess(*Call) (Risk, error) }

// Risk is what a request would touch.
type Risk struct {
	// Gates are the SYL_ALLOW_ variables that must be 1.
	Gates []string
	// Command is the command that would run, as a shell would read it, or else a short account of
	// the change. People are shown it, and the ledger keeps it redacted.
	Command string
	// Class, Reasons, Sensitive and Rollback are the classifier's verdict on Command.
	Class     string
	Reasons   []string
	Sensitive bool
	Rollback  string
	// Worst is the part of Command that earned it its Class.
	Worst string
	// OnHost marks a command that would start on this machine.
	OnHost bool
	// Sandboxed marks one that would run in a sandbox, where the agent asks only if it is destructive.
	Sandboxed bool
	// Ask makes every caller need approval, unless a rule says otherwise.
	Ask bool
	// Once names a one-shot deed that the request is, such as "send mail". It binds every caller.
	Once string
	// Lasts marks a request for something that holds until the task ends, unless [Call.ApprovedOnce].
	Lasts bool
	// Hosts are the names of the one remote host, and Origin is the page's.
	Hosts  []string
	Origin string
	// ReadOnly marks a request of an action that is proven to leave its session and resource as they
	// are. It takes no lease, spends no obs, passes a taint, and is never in doubt.
	ReadOnly bool
	// Resource names what a doubt would taint, if that outlives the session. Such a taint is synced
	// to disk, and only an op that Reconciles clears it.
	Resource string
	// Disposable marks a Resource that ends with the session after all, and its taints with it.
	Disposable bool
}
