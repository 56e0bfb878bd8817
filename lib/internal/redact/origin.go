package redact

import (
	"path"
	"slices"
	"strings"
)

// origin is what is known about a text before it is read, from the name of its file or the command that printed it.
type origin struct {
	kind kind
}

func ofFile(file string) origin { return origin{kind: kindOf(file)} }

// ofCommand takes the output of a command that only shows files of one kind as such a file.
func ofCommand(line string) origin {
	var kinds []kind
	for _, words := range simpleCommands(line) {
		files, shows := shownFiles(words)
		if !shows {
			return origin{}
		}
		for _, file := range files {
			kinds = append(kinds, kindOf(file))
		}
	}
	var o origin
	for i, k := range kinds {
		if i > 0 && k != o.kind {
			return origin{}
		}
		o.kind = k
	}
	return o
}

// simpleCommands splits a shell line into the words of its commands. It is not the classifier's parser, which
// every tool would have to carry: syntax that it does not know yields a command that nothing is known about.
func simpleCommands(line string) (commands [][]string) {
	const longest = 8 << 10
	if len(line) > longest {
		return nil
	}
	line = strings.NewReplacer("2>&1", "", "2>/dev/null", "", "\\\n", " ").Replace(line) + "\n"
	var words []string
	var word []byte
	var open byte
	for _, b := range []byte(line) {
		switch {
		case open != 0 && b == open:
			open = 0
		case open == 0 && oneOf(b, `"'`):
			open = b
		case open != 0 || !oneOf(b, " \t<\n;|&()`"):
			word = append(word, b)
		default:
			if len(word) > 0 && (words != nil || !among(string(word), "sudo doas command")) {
				words = append(words, string(word))
			}
			word = word[:0]
			if words != nil && !oneOf(b, " \t<") {
				commands = append(commands, words)
				words = nil
			}
		}
	}
	return commands
}

// shownFiles returns the files whose lines a command prints, and whether it prints nothing else of its own.
func shownFiles(words []string) (files []string, shows bool) {
	program, script := path.Base(words[0]), false
	switch {
	case program == "cd":
		return nil, true
	case among(program, "sed grep egrep rg"):
		script = true
	case !among(program, "cat head tail nl tac less more bat"):
		return nil, false
	}
	for _, word := range words[1:] {
		switch {
		case word[0] == '-' || only(word, digit|base64Sign):
		case script:
			script = false
		default:
			files = append(files, word)
		}
	}
	recursive := func(word string) bool { return word[0] == '-' && strings.ContainsAny(word, "rR") }
	searchesFolder := program == "rg" || strings.HasSuffix(program, "grep") && slices.ContainsFunc(words, recursive)
	return files, files != nil || !searchesFolder
}
