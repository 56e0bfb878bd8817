package visible

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// stateful are the builtins of bash and sh that can set a variable, an option or a limit, or run another builtin.
var stateful = strings.Fields(`. alias bg bind builtin command compgen complete compopt declare disown enable eval exec exit export fc fg
	getopts hash history let local logout mapfile popd printf pushd read readarray readonly return set shift shopt source suspend
	trap typeset ulimit umask unalias unset wait`)

func parse(command string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(command), "")
}

// LeavesNoState reports whether a command changes nothing of the shell that reads it, except its folder.
func LeavesNoState(command string) bool {
	file, err := parse(command)
	if err != nil {
		return false
	}
	plain := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.IfClause, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.CmdSubst, *syntax.Subshell:
			return false // another shell's state
		case *syntax.CallExpr:
			plain = plain && len(n.Args) > 0 && isStateless(n.Args[0].Lit())
		case *syntax.ParamExp:
			plain = plain && n.Exp == nil && n.Index == nil && n.Slice == nil
		case *syntax.Redirect:
			plain = plain && (n.N == nil || !strings.HasPrefix(n.N.Value, "{"))
		default:
			plain = false
		}
		return plain
	})
	return plain
}

func isStateless(name string) bool {
	return name != "" && !strings.ContainsAny(name, `\{*?`) && !slices.Contains(stateful, name)
}
