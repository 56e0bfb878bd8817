package main

import (
	"fmt"
	"regexp"
	"strings"
)

// tableRow is a line of help with a term and its meaning.
var tableRow = regexp.MustCompile(`^ {2,}(\S.*?) {2,}(\S.*)$`)

func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "…", "...").Replace(text)
}

func (b binary) manPage() string {
	var out strings.Builder
	fmt.Fprintf(&out, ".\\\" -*- coding: utf-8 -*-\n.TH %s 1 \"\" syl\n.SH NAME\n%s \\- %s\n.SH DESCRIPTION\n", strings.ToUpper(b.name), b.name, b.Summary)
	writeHelp(&out, strings.TrimPrefix(b.help, b.name+": "+b.Summary+"\n"))
	heading := ".SH OPS\n"
	for i, op := range b.Ops {
		if b.opHelp[i] != b.help {
			own, _, _ := strings.Cut(b.opHelp[i], "\nOutput is NDJSON") // the rest is the same for all
			fmt.Fprintf(&out, "%s.SS %s\n", heading, roff(kebab(op.Name)))
			writeHelp(&out, own)
			heading = ""
		}
	}
	return out.String() + ".SH SEE ALSO\nThe manual, in share/doc/syl.\n"
}

func writeHelp(out *strings.Builder, help string) {
	examples, inRow := false, false
	for line := range strings.SplitSeq(strings.TrimSpace(help), "\n") {
		examples = line == "Examples:" || (examples && line != "")
		switch row := tableRow.FindStringSubmatch(line); {
		case line == "":
			inRow = false
			out.WriteString(".PP\n")
		case row != nil && !examples:
			inRow = true
			fmt.Fprintf(out, ".TP\n\\fB%s\\fR\n%s\n", roff(row[1]), roff(row[2]))
		case inRow && strings.HasPrefix(line, "    "): // its meaning goes on
			fmt.Fprintln(out, roff(strings.TrimSpace(line)))
		default:
			fmt.Fprintf(out, ".br\n%s\n", roff(line))
		}
	}
}
