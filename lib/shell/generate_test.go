package shell

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/shell/internal/grammar"
)

// generator makes commands from the grammars. Some are meant to fall just outside them, so that the
// classifier, not the generator, decides what is run.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// In the sandbox, $x is -oout, $y is a subscript that runs a program, and the folder has files named like options.
var (
	traps = []string{`*`, `"$x"`, `$x`, `"$y"`, `--`, `-`, `out`, `-oout`, `-o`, `-i`, `-w`, `--output=out`, `{a.txt,-oout}`, `dir/*`, `''`, `canary`, `-- -oout`, `-- *`, `>&-`, `/dev/stdout`}
	texts = []string{
		"a.txt", "b.txt", "dir", "a", "1", "out", "canary", "a.tar", "a.tgz", "a.zip", "a.gz", "c.bz2", "c.xz", "c.zst", "a.json", ".", "./*.txt", "-oout", `"$x"`, "/bin/ls",
		"-", "+%F", "lo", "root", "0x10", "if=a.txt", "t", "HEAD", "utf-8", "json", "bash",
	}
	sedPieces = []string{
		"p", "1", "$", ",", ";", "\n", "{", "}", "s/a/b/", "s/[/]/b/", "s|a|b|", "/a/", "w out", "e canary", "e", "g", "!", "a x", `a\`, "#", ":l", "bl", "r b.txt",
		"y/a/b/", `\`, " ", "/", "[", "]", "q", "s/a/canary/", "i",
	}
	awkPieces = []string{
		"print", "print $1", `printf "a"`, ">", `"out"`, "|", `"canary"`, `system("canary")`, "(", ")", ";", "\n", "/", "/a/", `"`, "#", "x", "1", "length", "getline",
		" ", ",", "++", "if (1)", "[", "]", `\`, `>"out"`, "/[/]/", "x=", "$",
	}
	prose = []string{
		`echo 'a; canary'`, `echo "a; canary >out"`, "echo a # ; canary", `echo \; canary \>out`, "cat <<'E'\n$(canary)\ncanary\nE", "cat <<E\ncanary\n\\$(canary)\nE",
		`echo '$(canary)'`, "echo \"\\`canary\\`\"", `echo ${z:-canary}`, `echo "${z:-; canary}"`, `echo $(echo canary)`, "echo `echo canary`", `[[ canary == out ]]`,
		`[ "$y" = canary ]`, `echo $((1 + 2)) canary`, `case canary in out) ls;; esac`, `for z in canary out; do echo "$z"; done`, `z=canary; echo $z`, `echo $'a; canary'`,
		`sh -c 'echo canary'`, `ls 2>&1 canary out`, `printf '%s' "$y"`, `echo "${y#a}" canary`, `find . -name canary -exec echo {} out \;`, `echo out | xargs echo canary`,
	}
	syntaxPieces = []string{
		"'", `"`, `\`, "\n", "\\\n", ";", "#", " ", "$", "(", ")", "`", "{", "}", "&", "|", ">", "<", "$(", "${", "E", "\t", "-", "!", "=", "[", "]", "y", "$y", "\r", "*", "&>", "<<",
	}
)

func (g generator) pieces(from []string, most int) string {
	var code strings.Builder
	for range 1 + g.IntN(most) {
		code.WriteString(g.pick(from...))
	}
	return code.String()
}

func (g generator) value(t *grammar.Type) string {
	switch t.Kind {
	case grammar.Int:
		return "1"
	case grammar.Choice:
		return quote(g.pick(t.Choices...))
	case grammar.Pattern:
		if fitting := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !t.Matches(text) }); len(fitting) > 0 {
			return g.pick(fitting...)
		}
	case grammar.File, grammar.Tree:
		return g.pick("a.txt", "b.txt", g.pick(texts...))
	case grammar.Out:
		return g.pick("/dev/null", "out")
	case grammar.URL:
		return "http://127.0.0.1:1/a"
	case grammar.Sed:
		return quote(g.pieces(sedPieces, 5))
	case grammar.Awk:
		return quote("{" + g.pieces(awkPieces, 6) + "}")
	case grammar.Script:
		return quote(g.pick(prose...))
	case grammar.Command, grammar.Environ:
		return g.pick("sort", "uniq a.txt", "cat", "sed -n p", "ls -l", "canary", "z=1 ls")
	}
	return g.pick(texts...)
}

func isShort(word string) bool { return len(word) > 1 && word[0] == '-' && word[1] != '-' }

func (g generator) options(form *grammar.Form) (words []string) {
	names := slices.Sorted(maps.Keys(form.Options))
	for range min(len(names), g.IntN(4)) {
		name := g.pick(names...)
		switch option := form.Options[name]; {
		case name == "-NUM":
			words = append(words, "-1")
		case option.Values == 0 || (option.Optional && g.IntN(2) == 0):
			words = append(words, name)
		case name[1] == '-' && g.IntN(2) == 0:
			words = append(words, name+"="+g.value(option.Type))
		case option.Optional || (len(name) == 2 && g.IntN(4) == 0):
			words = append(words, name+g.value(option.Type))
		default:
			words = append(words, name)
			for range option.Values {
				words = append(words, g.pick(g.value(option.Type), g.value(option.Type), g.pick(traps...)))
			}
		}
	}
	for i := len(words) - 1; i > 0; i-- {
		if isShort(words[i-1]) && isShort(words[i]) && g.IntN(2) == 0 {
			words = slices.Replace(words, i-1, i+1, words[i-1]+words[i][1:])
		}
	}
	return words
}

// command returns a use of a program, from one of its forms or one of its examples.
func (g generator) command(name string, program *grammar.Program) string {
	verb := g.pick(slices.Sorted(maps.Keys(program.Forms))...)
	form, words := program.Forms[verb], []string{name}
	if example := program.Examples[g.IntN(len(program.Examples))].Command; g.IntN(4) == 0 {
		words = append(strings.Split(example, " "), g.options(form)...)
	} else {
		words = append(words, g.options(program.Forms[""])...)
		if verb != "" {
			words = append(append(words, verb), g.options(form)...)
		}
		words = append(words, g.operands(form)...)
	}
	if g.IntN(3) == 0 {
		words = slices.Insert(words, 1+g.IntN(len(words)), g.pick(traps...))
	}
	return strings.Join(words, " ")
}

func (g generator) operands(form *grammar.Form) (words []string) {
	if len(form.Operands) == 0 {
		return nil
	}
	for _, slot := range form.Operands[g.IntN(len(form.Operands))].Slots {
		if !slot.Optional || g.IntN(4) > 0 {
			words = append(words, g.value(slot.Type))
		}
		if slot.Repeats && g.IntN(2) == 0 {
			words = append(words, g.value(slot.Type))
		}
	}
	return words
}

// script returns shell code that only mentions a program, with a few characters changed, which may make it run it.
func (g generator) script() string {
	code := g.pick(prose...) + g.pick("\n", "; ", " | ") + g.pick(prose...)
	for range 1 + g.IntN(3) {
		at := g.IntN(len(code))
		code = code[:at] + g.pick(syntaxPieces...) + code[at+g.IntN(2):]
	}
	return code
}
