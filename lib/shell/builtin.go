package shell

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/shell/internal/dialect"
)

// testBuiltin reads test and [, whose danger is that bash's -v and zsh's -t run the commands in a subscript.
func (c *call) testBuiltin() {
	c.proven = true
	args := c.args[1:]
	if c.name == "[" {
		if len(args) == 0 || args[len(args)-1].text != "]" {
			c.misfit("its ] is missing")
			return
		}
		args = args[:len(args)-1]
	}
	for i, w := range args {
		mayAsk := w.text == "-v" || w.text == "-R" || (!w.exact() && w.mayBeOption())
		next := word{}
		if i+1 < len(args) {
			next = args[i+1]
		}
		switch {
		case w.splits || (mayAsk && w.many):
			c.misfit(c.show(w) + " could expand to -v and a subscript, which bash runs as code: quote it")
		case mayAsk && (!next.exact() || strings.Contains(next.text, "[")):
			c.misfit("-v evaluates a subscript in the name as code")
		case (w.text == "-t" || (mayAsk && !w.exact())) && mayBeExpression(args[i+1:]):
			c.misfit("zsh evaluates what follows -t as code, unless it is a number")
		case w.exact() && w.mayBeOption() && !isDigits(w.text[1:]) && i != len(args)-1:
			c.take(option{name: w.text}, false, nil)
		}
	}
}

// mayBeExpression reports whether the first of the words could be an operand that names a variable.
func mayBeExpression(words []word) bool {
	if len(words) == 0 || strings.Trim(words[0].text, "0123456789=!<>()") == "" {
		return false
	}
	return len(words) == 1 || !listed("-eq -ne -lt -le -gt -ge -nt -ot -ef -a -o", words[0].text)
}

func (c *call) printf() {
	c.proven = true
	args := c.args[1:]
	switch {
	case len(args) == 0:
	case args[0].text == "--":
		args = args[1:]
	case strings.HasPrefix(args[0].text, "-v"):
		c.raise(Mutating, "-v assigns to a variable")
	case args[0].mayBeOption():
		c.misfit(c.show(args[0]) + " could be an option")
	}
	if len(args) == 0 {
		c.misfit("its format is missing")
		return
	}
	c.code(args[0], dialect.Printf)
	numeric := dialect.PrintfNumbers(args[0].text)
	if !slices.Contains(numeric, true) {
		return
	}
	for i, w := range args[1:] {
		isNumber := strings.Trim(w.text, "+-.0123456789") == "" || (w.node != nil && w.pattern == "" && c.isNumeric(w.node.Parts))
		if !isNumber && (numeric[i%len(numeric)] || w.many || w.splits) {
			c.misfit("zsh evaluates " + c.show(w) + " as code where the format takes a number: use %s")
		}
	}
}
