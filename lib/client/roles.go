package client

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
)

// Choose returns the first op of a surface that has a role, or nil. It may be one that models are not offered.
func Choose(tools []*Tool, surface string, hasRole func(wire.OpDescription) bool) *Op {
	for _, t := range tools {
		if i := slices.IndexFunc(t.Ops, hasRole); t.Surface == surface && i >= 0 {
			return &Op{OpDescription: t.Ops[i], ModelName: t.ModelName(t.Ops[i]), Tool: t}
		}
	}
	return nil
}

// Takes reports whether the op has a field, for any caller.
func (op *Op) Takes(field string) bool { return op.Schema.Properties[field] != nil }

// usualNames are the actions that deliver each kind of input in a tool that declares no role, the likeliest first.
var usualNames = map[wire.Input][]string{
	wire.InputClick: {"click"}, wire.InputDrag: {"swipe", "drag"}, wire.InputScroll: {"scroll"}, wire.InputDialog: {"dialog"},
	wire.InputKey: {"key", "send", "press"}, wire.InputText: {"type", "send"}, wire.InputPaste: {"type", "send"},
}

// assumeRoles gives a tool that declares no role those that its ops' names suggest. Opens does not count as
// declared, since lib/tool sets it for any tool with sessions.
func (t *Tool) assumeRoles() {
	if slices.ContainsFunc(t.Ops, func(op wire.OpDescription) bool {
		return op.Closes || op.Lists || op.Finds || op.Waits || op.Watch != "" || op.Input != nil
	}) {
		return
	}
	named := func(kind wire.Kind, names ...string) *wire.OpDescription {
		for _, name := range names {
			if i := slices.IndexFunc(t.Ops, func(op wire.OpDescription) bool { return op.Name == name && op.Kind == kind }); i >= 0 {
				return &t.Ops[i]
			}
		}
		return nil
	}
	for i := range t.Ops {
		op := &t.Ops[i]
		op.Finds = strings.HasSuffix(op.Name, "find")
		op.Waits = strings.Contains(op.Name, "wait") || strings.Contains(op.Name, "assert")
	}
	for input, names := range usualNames {
		if op := named(wire.Action, names...); op != nil {
			op.Input = append(op.Input, input)
		}
	}
	if op := named(wire.Read, "shot", "screenshot"); op != nil {
		op.Watch = wire.WatchPicture
	} else if op := named(wire.Read, "capture"); op != nil {
		if format := op.Schema.Properties["format"]; format != nil && slices.Contains(format.Enum, "ansi") {
			op.Watch = wire.WatchTerminal
		}
	}
}
