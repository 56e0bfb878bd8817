package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// checkContinuations doubts each backslash at a line's end that the parser may read unlike a shell: it
// continues a comment, and does not join the halves of a token such as "$(". It returns the code
// without those of comments, so that the lines after them count.
func (j *judge) checkContinuations(code string, stmts []*syntax.Stmt) string {
	if !strings.Contains(code, "\\\n") {
		return code
	}
	kinds, mended := textKinds(len(code), stmts), []byte(code)
	number, end := 0, 0
	for line := range strings.Lines(code) {
		start := end
		number, end = number+1, end+len(line)
		body, continues := strings.CutSuffix(line, "\\\n")
		if !continues || kinds[end-2] == singleQuotedText {
			continue
		}
		at, escapes := place{j.lineOf(number), body}, len(body)-len(strings.TrimRight(body, `\`))
		switch {
		case hasComment(body, kinds[start:]):
			j.add(at, Unknown, "a backslash ends a comment, which does not continue it")
			mended[end-2] = ' '
		case escapes%2 == 1:
		case escapes > 0 || (!endsBlank(body) && end < len(code) && !endsBlank(code[end:end+1])):
			j.add(at, Unknown, "a backslash continues the line in the middle of a word: put a space before it")
		}
	}
	return string(mended)
}

func endsBlank(text string) bool {
	return strings.HasSuffix(text, " ") || strings.HasSuffix(text, "\t")
}

type textKind byte

const (
	syntaxText textKind = iota
	literalText
	singleQuotedText
)

func hasComment(line string, kinds []textKind) bool {
	for i := range len(line) {
		if line[i] == '#' && kinds[i] == syntaxText && (i == 0 || strings.IndexByte(" \t;&|()<>`", line[i-1]) >= 0) {
			return true
		}
	}
	return false
}

// textKinds says of each byte of the source what it is part of.
func textKinds(size int, stmts []*syntax.Stmt) []textKind {
	kinds := make([]textKind, size)
	mark := func(node syntax.Node, kind textKind) {
		for i := int(node.Pos().Offset()); i < min(int(node.End().Offset()), size); i++ {
			kinds[i] = kind
		}
	}
	syntax.Walk(&syntax.File{Stmts: stmts}, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.Lit:
			mark(node, literalText)
		case *syntax.SglQuoted:
			mark(node, singleQuotedText)
		}
		return true
	})
	return kinds
}
