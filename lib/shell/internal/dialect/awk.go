package dialect

import "strings"

// Awk judges an awk program.
func Awk(program string) Finding {
	found := (&awk{rest: program, brackets: true}).read()
	if found.Effect == Reads && strings.Contains(program, "[") && (&awk{rest: program}).read().Effect != Reads {
		return unproven("a slash in brackets makes its program mean different things to different awks")
	}
	return found
}

// slash is what a "/" would start after a token.
type slash int

const (
	startsRegexp slash = iota
	divides
	disputed // awks disagree
)

// awk finds what can reach outside the program, which takes only its tokens.
type awk struct {
	rest     string
	brackets bool
	slash    slash
	previous string
	// headers says of each open parenthesis whether it belongs to an if or a loop.
	headers []bool
	// printing and getting say that the statement has a print or a getline, and printDepth how many
	// parentheses were open at the print.
	printing, getting bool
	printDepth        int
	found             Finding
}

func (a *awk) read() Finding {
	for a.found.Effect == Reads {
		if a.rest = strings.TrimLeft(a.rest, " \t"); a.rest == "" {
			break
		}
		length := a.token()
		if length <= 0 {
			return unproven("its program is not in the awk grammar")
		}
		a.previous, a.rest = a.rest[:length], a.rest[length:]
	}
	return a.found
}

// token judges the next token and returns its length, or 0 if it is none.
func (a *awk) token() int {
	switch b := a.rest[0]; {
	case isWord(b):
		length := span(a.rest, isWord)
		a.word(a.rest[:length])
		return length
	case b == '"' || (b == '/' && a.slash == startsRegexp):
		length := delimited(a.rest[1:], b, a.brackets && b == '/')
		// In brackets, only some awks take a backslash as an escape.
		a.slash = divides
		if length < 0 || (b == '/' && escapeEndsBracket(a.rest[1:length+1])) {
			return 0
		}
		return length + 2
	case b == '/' && a.slash == disputed:
		return 0
	case strings.HasPrefix(a.rest, "/=") && closesOnLine(a.rest[2:]):
		return 0 // after anything but a variable, gawk starts a regular expression here
	case b == '#':
		comment, _, _ := strings.Cut(a.rest, "\n")
		a.slash = startsRegexp
		if strings.HasSuffix(comment, `\`) {
			return 0
		}
		return len(comment)
	case b == '\n':
		if a.slash == divides && len(a.headers) == 0 {
			a.printing, a.getting = false, false
		}
		a.slash = startsRegexp
		return 1
	}
	return a.operator()
}

// closesOnLine reports whether a slash, or a backslash that could continue the line, comes before its end.
func closesOnLine(code string) bool {
	at := strings.IndexAny(code, "/\n")
	return at >= 0 && (code[at] == '/' || strings.HasSuffix(code[:at], `\`))
}

// escapeEndsBracket reports whether the last bracket of a regular expression is closed only by "\]".
func escapeEndsBracket(expression string) bool {
	at := strings.LastIndex(expression, `\]`)
	return at >= 0 && !strings.Contains(expression[at+2:], "]") && strings.Contains(strings.ReplaceAll(expression[:at], `\[`, ""), "[")
}

func (a *awk) word(word string) {
	a.slash = divides
	if isDigit(word[0]) && strings.Trim(word, "0123456789eE") != "" {
		a.found = unproven("its program has a name that starts with a digit")
	}
	switch word {
	case "system", "extension":
		a.found = unproven("its program runs a command with " + word)
	case "ARGV", "SYMTAB":
		a.found = unproven("its program can choose its own input through " + word)
	case "ENVIRON":
		a.found.Environment = true
	case "print", "printf":
		a.printing, a.printDepth, a.slash = true, len(a.headers), startsRegexp
	case "getline":
		a.getting, a.slash = true, disputed
	case "length", "case", "in", "do", "else", "return", "exit", "next", "nextfile", "break", "continue", "delete", "func", "function":
		a.slash = disputed
	}
}

func (a *awk) operator() int {
	b, next := a.rest[0], startsRegexp
	defer func() { a.slash = next }()
	switch a.rest[:min(2, len(a.rest))] {
	case "||", "&&":
		return 2
	case "++", "--":
		next = disputed
		return 2
	}
	switch b {
	case '|':
		a.found = unproven("its program pipes to or from a command")
	case '>':
		if a.printing && len(a.headers) <= a.printDepth {
			return a.redirect()
		}
	case '<':
		if a.getting {
			a.found = unproven("its program opens a file or a connection with getline")
		}
	case '(':
		a.headers = append(a.headers, a.previous == "if" || a.previous == "while" || a.previous == "for" || a.previous == "switch")
	case ')':
		last := len(a.headers) - 1
		next = divides
		if last < 0 {
			return 0
		} else if a.headers[last] {
			next = disputed
		}
		a.headers = a.headers[:last]
	case ']':
		next = divides
	case '.', '$':
		next = disputed
	case ';', '}':
		a.printing, a.getting = false, false
	case '{', '[', ',', '+', '-', '*', '/', '%', '^', '!', '=', '~', '?', ':':
	default:
		return 0
	}
	return 1
}

func (a *awk) redirect() int {
	target := strings.TrimLeft(a.rest, "> \t")
	for _, stream := range []string{`"/dev/stderr"`, `"/dev/stdout"`} {
		if after, ok := strings.CutPrefix(target, stream); ok {
			if end := strings.TrimLeft(after, " \t"); end == "" || strings.IndexByte(";}\n", end[0]) >= 0 {
				return len(a.rest) - len(after)
			}
		}
	}
	a.found = Finding{Effect: Writes, Reason: "its program prints to a file"}
	return 1
}
