package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var flagWord = regexp.MustCompile(`--[a-z][a-z0-9-]*`)

// flags are those that a help text names outside its examples.
func flags(help string) []string {
	found := []string{"--help", "--version"}
	for line := range strings.Lines(help) {
		if !strings.HasPrefix(line, "  syl-") {
			found = append(found, flagWord.FindAllString(line, -1)...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// opWords are the ops that a command line has to name.
func (b binary) opWords() (words []string) {
	for i, op := range b.Ops {
		if b.opHelp[i] != b.help {
			words = append(words, kebab(op.Name))
		}
	}
	return words
}

// cases sets the variable offer from the command's first word, in a syntax that bash and zsh share.
func (b binary) cases(firstWord string) string {
	out := "\tlocal offer\n\tcase " + firstWord + " in\n"
	for i, op := range b.Ops {
		out += fmt.Sprintf("\t%s) offer='%s' ;;\n", kebab(op.Name), strings.Join(flags(b.opHelp[i]), " "))
	}
	return out + fmt.Sprintf("\t*) offer='%s' ;;\n\tesac\n", strings.Join(flags(b.help), " "))
}

func (b binary) bash() string {
	return fmt.Sprintf(`_%[1]s() {
%[2]s	if [[ $2 != -* ]]; then
		((COMP_CWORD == 1)) && offer='%[3]s' || offer=
	fi
	mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$2")
}
complete -o default -F _%[1]s %[4]s
`, strings.ReplaceAll(b.name, "-", "_"), b.cases("${COMP_WORDS[1]}"), strings.Join(b.opWords(), " "), b.name)
}

func (b binary) zsh() string {
	return fmt.Sprintf(`#compdef %s
%s	if [[ $PREFIX == -* ]]; then
		compadd -- ${=offer}
	else
		{ ((CURRENT == 2)) && compadd -- %s; } || _files
	fi
`, b.name, b.cases("$words[2]"), strings.Join(b.opWords(), " "))
}

func (b binary) fish() string {
	options := func(help string) string { return strings.ReplaceAll(strings.Join(flags(help), " "), "--", "-l ") }
	out := fmt.Sprintf("complete -c %s %s\n", b.name, options(b.help))
	for i, op := range b.Ops {
		if word := kebab(op.Name); slices.Contains(b.opWords(), word) {
			out += fmt.Sprintf("complete -c %[1]s -f -n __fish_is_first_token -a %[2]s -d '%[3]s'\ncomplete -c %[1]s -n '__fish_seen_subcommand_from %[2]s' %[4]s\n",
				b.name, word, strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(op.Summary), options(b.opHelp[i]))
		}
	}
	return out
}
