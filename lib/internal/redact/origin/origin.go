// Package origin tells what kind of text to expect from a file's name or from the command that printed it.
package origin

import (
	"path"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// Origin is what is known about a text before it is read, from the name of its file or the command that printed it.
type Origin struct {
	Kind Kind
	// Topic is the evidence that the origin gives for each value in the text.
	Topic evidence.Level
	// Whole says that the text is all of a file or an output, and not of a kind that is one digest or one public key.
	Whole bool
	// Lockfile says that the text lists packages with their digests, and any package may have a name such as "AppAuth".
	Lockfile bool
	// Translation says that the text is a program's messages, where "password" names a label.
	Translation bool
	// command is the shell line that printed the text, if it does more than show files.
	command string
}

// Tests reports whether the text is a program's tests, which are full of vectors and sample words.
func (o Origin) Tests() bool { return o.Kind == Source && o.Topic == evidence.Nowhere }

// Echoes reports whether a value is plain words that the command itself holds, as in `test "$TOKEN" && echo exists`.
func (o Origin) Echoes(value string) bool {
	return chars.Only(value, chars.Letter|chars.Blank|chars.Dash|chars.Underscore) && strings.Contains(o.command, value) && looks.Surprise(value) <= 0
}

// OfFile judges a file by its path.
func OfFile(file string) Origin {
	o := Origin{Kind: kindOf(file)}
	file = strings.ToLower(file)
	base := path.Base(file)
	extension := strings.TrimPrefix(path.Ext(base), ".")
	o.Whole = !chars.Among(extension, "pub b64 base64 sig sum") && !names.Public(strings.TrimSuffix(base, path.Ext(base)))
	o.Lockfile = chars.Among(extension, "lock sum") || strings.Contains(base, "lock.")
	o.Translation = holdsTranslations(file)
	switch {
	case o.Kind == Source:
		if !strings.Contains(base, "test") && !strings.Contains(base, "spec") && !strings.Contains(file, "/testdata/") && !strings.Contains(file, "/test/") {
			o.Topic = evidence.Possible
		}
	case o.Lockfile || chars.Among(extension, "md rst html log pub crt svg map desktop 1 3 5 7 8") || chars.Among(base, "copyright license"):
	case o.Kind == KeyFile, holdsCredentials(base) && o.Kind != Settings && !chars.Among(extension, "json xml sh sql tf"):
		o.Topic = evidence.Expected
	case holdsCredentials(base), strings.HasPrefix(base, ".env"), extension == "env":
		o.Topic = evidence.Likely
	case o.Kind == Settings, chars.Among(extension, "sh bash zsh ps1 bat cmd exp config hcl tf"), strings.HasSuffix(base, "rc"), strings.HasSuffix(base, "history"),
		strings.HasSuffix(base, "file"), strings.Contains(file, "etc/"), strings.Contains(file, "conf"), strings.HasPrefix(base, "users"):
		o.Topic = evidence.Possible
	}
	return o
}

// holdsCredentials reports whether a file's name says so.
func holdsCredentials(base string) bool {
	for part := range names.Parts(base) {
		if names.Classify(part) > names.Hinted || chars.Among(part, "secrets passwords tokens keys logins userlist htdigest cookie cookies keyfile recovery") {
			return !chars.Among(base, "passwd authorized_keys common-password common-auth system-auth password-auth") && !strings.Contains(base, "pub")
		}
	}
	return false
}

// OfCommand takes the output of a command that only shows files as such a file, and judges any other by its words.
func OfCommand(line string) Origin {
	var o Origin
	commands, files := simpleCommands(line), 0
	for _, words := range commands {
		shown, shows := shownFiles(words)
		if !shows {
			return Origin{command: line, Topic: topicOf(commands), Whole: !slices.ContainsFunc(commands, printsPublicValue)}
		}
		for _, file := range shown {
			next := OfFile(file)
			if files++; files > 1 && next.Kind != o.Kind {
				next.Kind = AnyText
			}
			next.Topic = max(o.Topic, next.Topic)
			next.Lockfile = next.Lockfile && files == 1
			next.Translation = next.Translation && (files == 1 || o.Translation)
			o = next
		}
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
	for _, ignored := range []string{"2>&1", "2>/dev/null", "\\\n"} {
		line = strings.ReplaceAll(line, ignored, " ")
	}
	var words []string
	var word []byte
	var open byte
	for _, b := range []byte(line + "\n") {
		switch {
		case open != 0 && b == open:
			open = 0
		case open == 0 && chars.OneOf(b, `"'`):
			open = b
		case open != 0 || !chars.OneOf(b, " \t<\n;|&()`"):
			word = append(word, b)
		default:
			if len(word) > 0 && (words != nil || !chars.Among(string(word), "sudo doas command")) {
				words = append(words, string(word))
			}
			word = word[:0]
			if words != nil && !chars.OneOf(b, " \t<") {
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
	case program == "cd", program == "echo" && !strings.Contains(strings.Join(words, ""), "$"):
		return nil, true
	case program == "git" && len(words) == 3 && words[1] == "show" && strings.Contains(words[2], ":"):
		return words[2:], true
	case chars.Among(program, "sed grep egrep rg"):
		script = true
	case !chars.Among(program, "cat head tail nl tac less more bat"):
		return nil, false
	}
	for _, word := range words[1:] {
		switch {
		case script && (strings.HasPrefix(word, "-o") || program == "sed" && word[0] == 's'): // it prints parts of lines
			return nil, false
		case word[0] == '-' || chars.Only(word, chars.Digit|chars.Base64Sign):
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
