package tool

import (
	"fmt"
	"reflect"
	"strings"
	"text/tabwriter"

	"github.com/syl-tools/syl/lib/internal/field"
	"github.com/syl-tools/syl/lib/wire"
)

func (t *Tool) describe() wire.Description {
	d := wire.Description{
		V: wire.Version, Tool: t.Name, Summary: t.Summary, Surface: t.Surface,
		Prefix: t.Prefix, Profiles: t.Profiles, Advice: t.Advice, Validates: true, Ops: []wire.OpDescription{},
	}
	if t.Check != nil {
		if err := t.Check(); err != nil {
			d.Problem = wire.AsError(err)
		}
	}
	for _, op := range t.offered(false) {
		op.mustKeepItsGuards()
		spec, fields := op.spec, op.fields(t)
		described := wire.OpDescription{
			Name: spec.Name, Summary: spec.Summary, Kind: spec.Kind, Core: spec.Core, Seldom: spec.Seldom, Alias: spec.Alias,
			Operator: spec.Operator, Click: spec.Click, Look: spec.Look, Harmless: spec.Harmless, OneShot: spec.OneShot,
			Roles:   wire.Roles{Opens: spec.Opens, Closes: spec.Closes, Finds: spec.Finds, Watch: spec.Watch, Input: spec.Input},
			Example: spec.Example, Schema: field.Schema(fields),
		}
		for _, f := range fields {
			if f.Rare {
				described.Rare = append(described.Rare, f.Name)
			}
			if f.Operator {
				described.OperatorFields = append(described.OperatorFields, f.Name)
			}
			if f.Arg {
				described.Args = append(described.Args, f.Name)
			}
		}
		d.Ops = append(d.Ops, described)
	}
	return d
}

const processFlags = `
Output is NDJSON, or a compact view on a terminal: --json and --text choose.
--yes approves what policy would ask about. --describe prints the ops as JSON. --version.
Exit: 0 confirmed, 1 failed or stale, 64 bad usage, 125 indeterminate, 130 cancelled.
`

func (t *Tool) help(op *Op) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }
	if op == nil && len(t.offered(false)) == 1 {
		op = t.find(t.Default)
	}
	ops := []*Op{op}
	if op == nil {
		ops = t.offered(false)
		say("syl-%s: %s\n\nUsage:\n", t.Name, t.Summary)
		say("  syl-%s OP [FLAGS]\tone request; OP --help has its flags\n", t.Name)
		say("  … | syl-%s OP [FLAGS] -\ton the subject of each result on stdin\n", t.Name)
		say("  syl-%s\ta stream of NDJSON requests on stdin\n\nOps:\n", t.Name)
		for _, op := range ops {
			say("  %s\t%s\n", kebab(op.spec.Name), op.spec.Summary)
		}
	} else {
		say("Usage: %s\n\n%s\n\n", t.usage(op), op.spec.Summary)
		for _, f := range op.fields(t) {
			say("  %s\t%s\n", spelling(f), explain(f))
		}
	}
	heading := "\nExamples:\n"
	for _, op := range ops {
		if op.spec.Example != "" {
			say("%s  %s\n", heading, strings.ReplaceAll(op.spec.Example, "\n", "\n  "))
			heading = ""
		}
	}
	_ = w.Flush()
	return out.String() + processFlags
}

func (t *Tool) usage(op *Op) string {
	words := []string{"syl-" + t.Name}
	if op.spec.Name != t.Default {
		words = append(words, kebab(op.spec.Name))
	}
	words = append(words, "[FLAGS]")
	for _, f := range field.Of(op.request) {
		if word := spelling(f); f.Required && (f.Arg || f.Name == "argv") {
			words = append(words, word)
		} else if f.Arg || f.Name == "argv" {
			words = append(words, "["+word+"]")
		}
	}
	return strings.Join(words, " ")
}

func spelling(f field.Field) string {
	switch {
	case f.Name == "argv":
		return "-- CMD…"
	case f.Arg:
		return strings.ToUpper(f.Name)
	}
	return strings.TrimSpace("--" + kebab(f.Name) + " " + placeholder(f))
}

func placeholder(f field.Field) string {
	kind := field.JSONType(f.Type)
	switch {
	case kind == "boolean":
		return ""
	case f.Enum != nil:
		return strings.Join(f.Enum, "|")
	case f.Path:
		return "PATH"
	case f.Commas:
		return "A,B"
	case f.Type == reflect.TypeFor[wire.Duration]():
		return "DURATION"
	case kind == "integer" || kind == "number":
		return "NUMBER"
	case kind == "string" || isWordList(f):
		return "TEXT"
	}
	return "JSON"
}

func explain(f field.Field) string {
	if f.Default != "" {
		return f.Help + " (" + f.Default + ")"
	}
	return f.Help
}
