package tool

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/internal/field"
	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	defaultTimeout = 30 * time.Second
	defaultMaxText = 12 << 10
	maxNesting     = 64
)

// common holds the fields that the skeleton itself acts on. Op.common says which an op has.
type common struct {
	ID wire.ID `json:"id"`
	Op string  `json:"op"`
	V  int     `json:"v" max:"1"`
	// Indirect is set by syl-mcp on a request that the client did not approve by its own name.
	Indirect bool `json:"indirect"`
	// Traceparent is the W3C context of the front end's span.
	Traceparent string `json:"traceparent"`

	Session      string        `json:"session,omitempty" help:"Session name"`
	Surface      string        `json:"surface,omitempty" syl:"rare" help:"The kind of session"`
	Obs          string        `json:"obs,omitempty" syl:"rare" help:"Refuse as stale if the session was acted on after this observation"`
	ExpectChange bool          `json:"expect_change,omitempty" syl:"rare" help:"Fail if nothing visibly changes"`
	OneShot      string        `json:"one_shot,omitempty" syl:"rare" help:"A label for what must not happen twice, such as a payment"`
	Keep         bool          `json:"keep,omitempty" syl:"rare" help:"Leave the session open when the stream ends"`
	Out          string        `json:"out,omitempty" syl:"rare,path" help:"Keep the picture in this file"`
	Inline       bool          `json:"inline,omitempty" syl:"rare" help:"Also give the picture as image_base64"`
	Timeout      wire.Duration `json:"timeout,omitempty" help:"Give up after this long"`
	MaxText      int           `json:"max_text,omitempty" syl:"rare" min:"256" max:"8388608" help:"Most bytes of text to return (12288)"`
}

// framing is how many of common's fields belong to the line rather than to the op.
const framing = 5

// request is one decoded line. With err set it holds only what could be read, to label the refusal.
type request struct {
	common
	op    *Op
	value reflect.Value // a pointer to the op's request struct
	err   error
	// ownSession is true if the request named no session, or that of SYL_SESSION.
	ownSession bool
}

func (r *request) key() keeper.Key { return keeper.Key{Surface: r.Surface, Name: r.Session} }

func (t *Tool) find(name string) *Op {
	name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
	for i := range t.Ops {
		if t.Ops[i].spec.Name == name {
			return &t.Ops[i]
		}
	}
	return nil
}

// offered returns the ops that a caller may name.
func (t *Tool) offered(model bool) []*Op {
	var ops []*Op
	for i := range t.Ops {
		if spec := t.Ops[i].spec; !spec.Internal && (!model || !spec.Operator) {
			ops = append(ops, &t.Ops[i])
		}
	}
	return ops
}

func (t *Tool) unknownOp(name string, model bool) *wire.Error {
	var names []string
	for _, op := range t.offered(model) {
		names = append(names, op.spec.Name)
	}
	err := wire.Errorf(wire.CodeInvalid, "syl-%s has no op %.60q", t.Name, name)
	if name == "" {
		err.Message = "the request names no op"
	} else if t.Check != nil {
		if broken := t.Check(); wire.HasCode(broken, wire.CodeInvalid) { // the file that declares it may be the one
			err.Message += "; " + broken.Error()
		}
	}
	return err.WithHint("the ops are %s", strings.Join(names, ", "))
}

func (op *Op) hasSession(t *Tool) bool { return t.Surface != "" && !op.spec.Sessionless }

// commonFields returns the common fields that an op has, framing first.
func (op *Op) commonFields(t *Tool) []field.Field {
	own := field.Of(op.request)
	action := op.spec.Kind == wire.Action
	return slices.DeleteFunc(slices.Clone(field.Of(reflect.TypeFor[common]())), func(f field.Field) bool {
		switch f.Name {
		case "surface":
			return !op.hasSession(t)
		case "obs":
			return !op.spec.AnySurface && (!action || !op.hasSession(t))
		case "expect_change":
			return !action || !op.hasSession(t)
		case "one_shot":
			return !action || op.spec.Harmless
		case "keep":
			return !op.spec.Opens
		case "out", "inline":
			return !op.spec.Image
		}
		return field.Find(own, f.Name) != nil
	})
}

// fields returns what a caller may set: the op's own fields, then the common ones.
func (op *Op) fields(t *Tool) []field.Field {
	all := slices.Concat(field.Of(op.request), op.commonFields(t)[framing:])
	for i, f := range all {
		switch {
		case f.Name == "timeout" && op.timeout() != NoTimeout:
			all[i].Default = op.timeout().String()
		case f.Name == "session" && !op.hasSession(t):
			all[i].Help, all[i].Rare = "Requests of a stream with the same name run in order", true
		}
	}
	return all
}

func (op *Op) timeout() time.Duration {
	if op.spec.Timeout == 0 {
		return defaultTimeout
	}
	return op.spec.Timeout
}

// checkObject refuses a line that is not one JSON object. The depth is checked first, as the parser recurses.
func checkObject(line []byte) error {
	depth, inString := 0, false
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case inString && b == '\\':
			i++
		case b == '"':
			inString = !inString
		case !inString && (b == '{' || b == '['):
			if depth++; depth > maxNesting {
				return wire.Errorf(wire.CodeTooLarge, "the line is nested more than %d deep", maxNesting)
			}
		case !inString && (b == '}' || b == ']'):
			depth--
		}
	}
	if !utf8.Valid(line) {
		return wire.Errorf(wire.CodeInvalid, "the line is not UTF-8")
	}
	if line[0] != '{' || !gjson.ValidBytes(line) {
		if slices.Contains(line, '\r') {
			return wire.Errorf(wire.CodeInvalid, "its lines end in CR alone").WithHint("save the file with LF or CRLF")
		}
		return wire.Errorf(wire.CodeInvalid, "the line is not one JSON object").WithHint(`write each request on one line, such as {"id":"1","op":"…"}`)
	}
	return nil
}

// parse decodes and validates a line that has passed checkObject.
func (f *front) parse(object gjson.Result) *request {
	t, r := f.tool, &request{}
	if r.err = f.decode(r, object); r.err != nil {
		_ = r.ID.UnmarshalJSON([]byte(object.Get("id").Raw))
		if r.Session = object.Get("session").Str; config.CheckName("session", r.Session) != nil {
			r.Session = ""
		}
		r.Surface = ""
	}
	if r.op != nil && r.op.hasSession(t) {
		if r.Surface == "" {
			r.Surface = t.Surface
		}
		r.ownSession = r.Session == "" || r.Session == os.Getenv("SYL_SESSION")
		if r.Session == "" {
			r.Session = f.session
		}
		if r.err == nil {
			r.err = config.CheckName("session", r.Session)
		}
	}
	return r
}

func (f *front) decode(r *request, object gjson.Result) error {
	t, model := f.tool, f.caller != ""
	name := object.Get("op").String()
	if name == "" {
		name = t.Default
	}
	op := t.find(name)
	if op == nil || op.spec.Internal {
		return t.unknownOp(name, model)
	}
	r.op, r.value = op, reflect.New(op.request)
	own := field.Of(op.request)
	if model {
		if op.spec.Operator {
			return wire.Errorf(wire.CodeDenied, "only the operator may use %s", op.spec.Name)
		}
		for _, member := range own {
			if member.Operator && object.Get(member.Name).Type != gjson.Null {
				return wire.Errorf(wire.CodeDenied, "only the operator may set %s", member.Name)
			}
		}
	}
	err := field.Decode(object, field.Target{Value: r.value.Elem(), Fields: own},
		field.Target{Value: reflect.ValueOf(&r.common).Elem(), Fields: f.commonFields(op)})
	switch {
	case err != nil:
		return err
	case r.Timeout == 0 && object.Get("timeout").Str != "" && field.Find(own, "timeout") == nil:
		return wire.Errorf(wire.CodeInvalid, "timeout must be more than zero")
	case r.Surface != "" && r.Surface != t.Surface && !op.spec.AnySurface:
		return wire.Errorf(wire.CodeInvalid, "syl-%s works on %s sessions, not %.40s ones", t.Name, t.Surface, r.Surface)
	}
	if v, ok := r.value.Interface().(Validator); ok {
		if err := v.Validate(); err != nil {
			refusal := wire.AsError(err)
			if refusal.Code == wire.CodeUnavailable {
				refusal.Code = wire.CodeInvalid
			}
			return refusal
		}
	}
	if namer, ok := r.value.Interface().(SessionNamer); ok && namer.SessionName() != "" {
		r.Session = namer.SessionName()
	}
	return nil
}

// commonFields is Op.commonFields, worked out once. Only the goroutine that reads requests calls it.
func (f *front) commonFields(op *Op) []field.Field {
	if f.commons[op] == nil {
		f.commons[op] = op.commonFields(f.tool)
	}
	return f.commons[op]
}
